/** The words for each way that a leg fails: a code for programs, and the cause and cure for people. */

import { type Leg, LegFailed } from "./legs.ts";

export function outOfTurns(leg: Leg): LegFailed {
  const problem = `It ran out of turns after ${leg.turns}. Give it less to read, or raise its maxTurns.`;
  return new LegFailed(leg, "max_turns", problem);
}

export function outOfBudget(leg: Leg): LegFailed {
  return new LegFailed(leg, "budget", "It used up its share of the budget. Raise --budget.");
}

export function outOfTime(leg: Leg, seconds: number): LegFailed {
  return new LegFailed(leg, "timeout", `It did not finish in ${seconds} s. Try again, or raise --timeout.`);
}

export function badShape(leg: Leg, fault: string): LegFailed {
  const problem = `Its answer had the wrong shape: ${fault}. Try again, or check the template in its prompt.`;
  return new LegFailed(leg, "bad_shape", problem);
}

export function apiError(leg: Leg, status: number | null | undefined, detail: string): LegFailed {
  const failed = (code: string, problem: string) => new LegFailed(leg, code, problem);
  if (!status)
    return failed(
      "connection",
      `The connection to the API failed (${detail}). Check the network and ANTHROPIC_BASE_URL.`,
    );
  if (status === 401 || status === 403)
    return failed("auth", `The API refused the key (${status}). Check ANTHROPIC_API_KEY.`);
  if (status === 404)
    return failed(
      "unknown_model",
      `The API has no model named ${leg.model}. Check --model and --specialist-model.`,
    );
  if (status === 429)
    return failed("rate_limit", "The API's rate limit was reached (429). Try again in a minute.");
  if (status >= 500)
    return failed("api_error", `The API is overloaded or down (${status}). Try again later.`);
  return failed("api_error", `The API refused the request (${status}): ${detail.slice(0, 300)}`);
}

export function harnessDied(leg: Leg, detail: string): LegFailed {
  const problem = `The SDK's harness process failed (${detail.split("\n")[0]}). Try again, or run npm ci.`;
  return new LegFailed(leg, "harness", problem);
}
