"""Attributes and arguments that classes had."""

import dataclasses
import inspect
import re
from contextlib import suppress
from datetime import date
from functools import wraps
from types import ModuleType
from typing import Any

# What a Run held itself, and the part that holds it.
PARTS = {
    "legs": ("bill", "legs"),
    "calls": ("trace", "calls"),
    "seen": ("trace", "messages"),
    "timers": ("bill", "timers"),
    "began": ("bill", "began"),
    "seconds": ("bill", "seconds"),
    "budget_left": ("bill", "left"),
    "record_call": ("trace", "record"),
    "delivered": ("trace", "delivered"),
}
LATER_ARGUMENTS = ("legs", "calls", "seen", "reports", "notes", "extra", "error", "timers", "began")


def flatten_run(module: ModuleType) -> None:
    def forwarded(part: str, name: str) -> property:
        return property(
            lambda run: getattr(getattr(run, part), name),
            lambda run, value: setattr(getattr(run, part), name, value),
        )

    for old, (part, name) in PARTS.items():
        setattr(module.Run, old, forwarded(part, name))
    init = module.Run.__init__

    @wraps(init)
    def flat_init(run: Any, *args: Any, **named: Any) -> None:
        later = dict(zip(LATER_ARGUMENTS, args[5:], strict=False))
        later |= {name: named.pop(name) for name in LATER_ARGUMENTS if name in named}
        init(run, *args[:5], **named)
        for name, value in later.items():
            setattr(run, name, value)

    module.Run.__init__ = flat_init


def date_items(module: ModuleType) -> None:
    """An Item that is made from its text and ids alone has its deadline's date in that text."""
    init = module.Item.__init__

    @wraps(init)
    def dated_init(item: Any, *args: Any, **named: Any) -> None:
        init(item, *args, **named)
        bare = item.cites and not (item.source or item.due or item.warning)
        if bare and (found := re.search(r"\d{4}-\d\d-\d\d", item.text)):
            with suppress(ValueError):
                object.__setattr__(item, "due", date.fromisoformat(found[0]))

    module.Item.__init__ = dated_init


def verdict_as_record(module: ModuleType) -> None:
    """A Verdict takes its fields in order, and `dataclasses.asdict` and `replace` work on it."""
    verdict, init = module.Verdict, module.Verdict.__init__
    fields = [(name, Any, dataclasses.field(default=None)) for name in verdict.model_fields]
    record = dataclasses.make_dataclass("Verdict", fields)

    def ordered_init(self: Any, *args: Any, **named: Any) -> None:
        init(self, **dict(zip(verdict.model_fields, args, strict=False)), **named)

    verdict.__init__, verdict.__signature__ = ordered_init, inspect.signature(record)
    verdict.__dataclass_fields__ = vars(record)["__dataclass_fields__"]
