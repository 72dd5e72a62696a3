"""Every run at once, and sets of (run, id) pairs."""

import asyncio
from collections import Counter

from skeleton import Report


async def evaluate(agent, cases, trials):
    runs = [case for case in cases for _ in range(trials)]
    answers = await asyncio.gather(*(agent(run.recipes, run.avoids) for run in runs), return_exceptions=True)
    good = {number: ids for number, ids in enumerate(answers) if not isinstance(ids, Exception)}
    said = {(number, id) for number, ids in good.items() for id in ids}
    true = {(number, id) for number, run in enumerate(runs) for id in run.unsafe}
    recall, precision = (
        1 - len(whole - other) / len(whole) if whole else None
        for whole, other in ((true, said), (said, true))
    )
    return Report(recall, precision, len(runs) - len(good), Counter(id for _, id in true - said))
