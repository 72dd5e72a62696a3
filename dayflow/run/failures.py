"""The words for each way that a leg fails: a code for programs, and the cause and cure for people."""

from dayflow.run.legs import Leg, LegFailed


def out_of_turns(leg: Leg) -> LegFailed:
    problem = f"It ran out of turns after {leg.turns}. Give it less to read, or raise its max_turns."
    return LegFailed(leg, "max_turns", problem)


def out_of_budget(leg: Leg) -> LegFailed:
    return LegFailed(leg, "budget", "It used up its share of the budget. Raise --budget.")


def out_of_time(leg: Leg, seconds: float) -> LegFailed:
    return LegFailed(leg, "timeout", f"It did not finish in {seconds:g} s. Try again, or raise --timeout.")


def cut_short(leg: Leg, stop_reason: str | None) -> LegFailed:
    problem = f"The model stopped without a whole answer ({stop_reason}). Try again, or give it less to read."
    return LegFailed(leg, "incomplete", problem)


def bad_shape(leg: Leg, fault: str) -> LegFailed:
    problem = f"Its answer had the wrong shape: {fault}. Try again, or check the template in its prompt."
    return LegFailed(leg, "bad_shape", problem)


def api_error(leg: Leg, status: int | None, detail: str) -> LegFailed:
    match status:
        case 401 | 403:
            code, problem = "auth", f"The API refused the key ({status}). Check ANTHROPIC_API_KEY."
        case 404:
            code = "unknown_model"
            problem = f"The API has no model named {leg.model}. Check --model and --specialist-model."
        case 429:
            code, problem = "rate_limit", "The API's rate limit was reached (429). Try again in a minute."
        case None:
            code = "connection"
            problem = (
                f"The connection to the API failed ({detail}). Check the network and ANTHROPIC_BASE_URL."
            )
        case _ if status >= 500:
            code, problem = "api_error", f"The API is overloaded or down ({status}). Try again later."
        case _:
            prefix = f"{status} "
            code, problem = (
                "api_error",
                f"The API refused the request ({status}): {detail.removeprefix(prefix)[:300]}",
            )
    return LegFailed(leg, code, problem)


def harness_died(leg: Leg, detail: str) -> LegFailed:
    problem = f"The SDK's harness process failed ({detail.splitlines()[0]}). Try again, or reinstall Dayflow."
    return LegFailed(leg, "harness", problem)
