"""Works out from a request which part the model is being asked to play."""

import importlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

from dayflow.offline.request import Reply, Request

# Each has `answer(request)`, which returns None for a request that is not its own. The first to answer
# wins. A lesson's checkout lacks the roles that later lessons add.
ROLES = ("meetings", "teams", "verdicts", "briefing")


def decide(request: Request) -> Reply:
    for answer in _roles():
        if reply := answer(request):
            return reply
    return Reply("I am Dayflow's offline model. I only follow the instructions listed in docs/offline.md.")


@cache
def _roles() -> list[Callable[[Request], Reply | None]]:
    here = Path(__file__).parent
    found = [name for name in ROLES if (here / f"{name}.py").exists() or any(here.glob(f"{name}/*.py"))]
    return [importlib.import_module(f"dayflow.offline.{name}").answer for name in found]
