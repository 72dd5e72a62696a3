/** A report's shape is a contract. The synthesiser cannot check a report against the source, so code does. */

import * as failures from "./failures.ts";
import { type Leg, LegFailed } from "./legs.ts";
import type { Run } from "./run.ts";
import type { Sources } from "./sources/index.ts";

// The parts of each report, in order, and how many fields their rows have.
export const SHAPES: Record<string, Record<string, number>> = {
  inbox: { NEEDS_REPLY: 5, DEADLINES: 3, SKIPPED: 2 },
  calendar: { EVENTS: 3, CLASHES: 3 },
  tasks: { OVERDUE: 4, TODAY: 4, LATER: 4 },
};

export function unavailable(source: string, code: string): string {
  return `${source.toUpperCase()}_UNAVAILABLE: ${code}`;
}

/** The report of the specialist on this leg, with nothing before it. Throws LegFailed for a bad one. */
export function checked(run: Run, leg: Leg, report: string): string {
  const shape = SHAPES[leg.name];
  if (!shape) return report; // a specialist of your own, until you give it a shape
  // Whether a source is missing is for code to say. A model may have been talked into claiming so.
  const missing = run.sources[leg.name as keyof Sources]?.error;
  if (missing) return unavailable(leg.name, missing.code);
  if (/^\w+_UNAVAILABLE:.*$/.test(report.trim()))
    throw new LegFailed(leg, "gave_up", "It said that its source was unavailable, but it is not. Try again.");

  const parts = Object.keys(shape);
  let lines = report
    .split("\n")
    .filter((line) => line.trim() && !line.startsWith("```"))
    .map((line) => line.trim());
  if (lines.filter((line) => parts.includes(line)).join() !== parts.join())
    throw failures.badShape(leg, `expected the parts ${parts.join(", ")}, once each`);
  lines = lines.slice(lines.findIndex((line) => parts.includes(line)));
  let part = "";
  for (const line of lines) {
    if (parts.includes(line)) part = line;
    else if (
      line.toLowerCase() !== "- none" &&
      !(line.startsWith("- ") && line.split("|").length === shape[part])
    )
      throw failures.badShape(leg, `a row under ${part} does not have ${shape[part]} fields`);
  }
  return lines.join("\n");
}
