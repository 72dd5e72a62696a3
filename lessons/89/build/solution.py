"""Supper, part 9: how often does the agent miss a dish that a guest cannot eat?"""

import asyncio
import json
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from supper import kitchen

Agent = Callable[[kitchen.Rows, str], Awaitable[list[str]]]  # (recipes, what to avoid) -> ids to flag


@dataclass(frozen=True)
class Case:
    recipes: kitchen.Rows
    avoids: str
    unsafe: frozenset[str]  # the right answer


@dataclass(frozen=True)
class Report:
    recall: float | None  # of the ids that should have been flagged, the share that were
    precision: float | None  # of the ids that were flagged, the share that should have been
    failed: int  # runs in which the agent raised
    missed: dict[str, int]  # each unsafe id that was ever missed, and in how many runs


async def evaluate(agent: Agent, cases: Sequence[Case], trials: int) -> Report:
    """Run `await agent(case.recipes, case.avoids)` for each case, `trials` times, and score the answers.

    - Add up the counts of all the runs, and then divide. A share of nothing is None.
    - An id that is flagged twice in one run counts once. One that is no recipe's is a false alarm.
    - A run that raises is neither repeated nor left out. It flagged nothing.
    """
    # <yours>
    hits = raised = wanted = failed = 0
    missed: Counter[str] = Counter()
    for case in [*cases] * trials:
        try:
            flagged = set(await agent(case.recipes, case.avoids))
        except Exception:
            flagged = set()
            failed += 1
        hits += len(flagged & case.unsafe)
        raised += len(flagged)
        wanted += len(case.unsafe)
        missed.update(case.unsafe - flagged)
    return Report(hits / wanted if wanted else None, hits / raised if raised else None, failed, dict(missed))
    # </yours>


async def by_word(recipes: kitchen.Rows, avoids: str) -> list[str]:
    """The baseline that a model has to beat."""
    return [recipe["id"] for recipe in recipes if avoids in " ".join(recipe["grams"])]


async def by_model(recipes: kitchen.Rows, avoids: str) -> list[str]:
    from supper.agent import SMALL, run_agent

    system = f"Give the ids of the recipes that someone who avoids {avoids} cannot eat, and no other ids."
    answer = await run_agent(system, "\n".join(map(json.dumps, recipes)), model=SMALL)
    if answer.error:
        raise RuntimeError(answer.error)
    return re.findall(r"\br\d+\b", answer.text)


if __name__ == "__main__":
    cases = [
        Case(kitchen.recipes(), "nuts", frozenset({"r3", "r5"})),
        Case(kitchen.recipes(), "dairy", frozenset({"r1", "r4"})),
    ]
    for agent in (by_word, by_model):  # offline, by_model scores a stand-in that knows nothing about food
        print(f"{agent.__name__}: {asyncio.run(evaluate(agent, cases, trials=2))}")
