/** The words for each way that a leg fails: a code for programs, and the cause and cure for people. */

import { type Leg, LegFailed } from "./legs.ts";

const HOPELESS = ["no_credit", "spend_cap"]; // the account may not spend, so no other leg would fare better

/** The failure among these legs after which no other should start. */
export function hopeless(legs: Leg[]): LegFailed | undefined {
  const leg = legs.find(({ error }) => error && HOPELESS.includes(error));
  return leg && new LegFailed(leg, leg.error!, leg.problem!);
}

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

export function cutShort(leg: Leg, stopReason: string | null): LegFailed {
  const problem = `The model stopped without a whole answer (${stopReason}). Try again, or give it less to read.`;
  return new LegFailed(leg, "incomplete", problem);
}

export function refused(leg: Leg): LegFailed {
  const problem =
    `${leg.model} declined to answer, probably over something that it was given to read. ` +
    "Try another model, with --model or --specialist-model.";
  return new LegFailed(leg, "refused", problem);
}

export function badShape(leg: Leg, fault: string): LegFailed {
  const problem = `Its answer had the wrong shape: ${fault}. Try again, or check the template in its prompt.`;
  return new LegFailed(leg, "bad_shape", problem);
}

/** An account that may not spend gets a 400 or a 429 like any other. Only the words tell them apart. */
export function apiError(leg: Leg, status: number | null | undefined, detail: string): LegFailed {
  const failed = (code: string, problem: string) => new LegFailed(leg, code, problem);
  if (!status)
    return failed(
      "connection",
      `The connection to the API failed (${detail}). Check the network and ANTHROPIC_BASE_URL.`,
    );
  if (status === 402 || /credit balance|billing_error/i.test(detail))
    return failed(
      "no_credit",
      "The API account is out of credit. Add some under Billing in the Claude Console.",
    );
  if (/API usage limits|spend[ _]limit/i.test(detail))
    return failed(
      "spend_cap",
      "The API account has reached its spend limit. Raise the limit in the Claude Console, or wait for next month.",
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
