"""Small names from `checkout`, `found`, `gate`, `sources` and `tools`."""

import importlib
from contextlib import AbstractContextManager
from types import ModuleType
from typing import TYPE_CHECKING

from dayflow.checkout import has, need
from dayflow.released import MOVED

if TYPE_CHECKING:
    from dayflow.run import Run
    from dayflow.sources.records import Task

ELSEWHERE = ("dayflow.found", "dayflow.drafts")
READERS = {
    "inbox": "dayflow.sources.mail",
    "calendar": "dayflow.sources.calendars",
    "tasks": "dayflow.sources.tasklists",
}


def optional(module: str) -> ModuleType | None:
    return importlib.import_module(module) if _exists(module) else None


def require(module: str, what: str) -> ModuleType:
    if not _exists(module):
        need(module, what)
    return importlib.import_module(module)


def _exists(module: str) -> bool:
    homes = MOVED.get(module.removeprefix("dayflow."), ())
    return has(module) or any(has(f"dayflow.{home}") for home in homes[:1])


def carried(run: "Run") -> "tuple[Task, ...]":
    from dayflow.store.tasks import still_open

    return still_open(run.store, run.settings.scope)


def clocks_stopped(run: "Run") -> AbstractContextManager[None]:
    return run.bill.clocks_stopped()
