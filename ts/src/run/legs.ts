/** The cost record. A leg is one conversation with one model, and it is billed even if it fails. */

import { DayflowError } from "../errors.ts";
import { sum } from "../lists.ts";

/** A running account: it fills in as the leg goes. The fields are named as they are in the JSON. */
export class Leg {
  turns = 0;
  tool_calls = 0;
  input_tokens = 0;
  cache_write_tokens = 0;
  cache_read_tokens = 0;
  output_tokens = 0;
  cost_usd: number | null = 0; // null if the model has no known price
  seconds = 0;
  error: string | null = null; // a short code, such as "max_turns"
  problem: string | null = null; // the cause and the cure, for a person

  constructor(
    readonly name: string,
    readonly model: string,
    readonly started: number, // seconds into the run
  ) {}
}

export type Watcher = (leg: Leg, event: "start" | "call" | "end", detail?: string) => void;

/** Every way in which a leg can end badly. `leg` holds what it spent. */
export class LegFailed extends DayflowError {
  constructor(
    readonly leg: Leg,
    readonly code: string,
    problem: string,
  ) {
    super(problem);
  }
}

export function totalCost(parts: readonly Pick<Leg, "cost_usd">[]): number | null {
  if (parts.some((part) => part.cost_usd === null)) return null;
  return Number(sum(parts, (part) => part.cost_usd ?? 0).toFixed(10));
}
