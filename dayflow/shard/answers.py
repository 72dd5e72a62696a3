"""What a specialist says is checked before it is stored. A verdict that fails counts as not given."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from datetime import date
from typing import Any

from dayflow.shard.prompts import KINDS
from dayflow.shard.verdicts import Verdict
from dayflow.text import one_line

LONGEST = 300  # characters in a field


def checked(answer: Any, asked: Collection[str]) -> dict[str, Verdict]:
    """The sound verdicts, by id. One bad row does not cost its neighbours theirs."""
    rows = [row for row in _rows(answer) if isinstance(row, dict) and isinstance(row.get("id"), str)]
    # A mail may talk its reader into judging another shard's message, or a neighbour a second time.
    times = Counter(row["id"] for row in rows)
    rows = [row for row in rows if row["id"] in asked and times[row["id"]] == 1]
    good = {}
    for row in rows:
        with suppress(ValueError):
            good[row["id"]] = _verdict(row)
    return good


def _rows(answer: Any) -> list[Any]:
    match answer:
        case {"verdicts": list(rows), "rest": dict(rest)}:
            lists = {kind: ids for kind, ids in rest.items() if isinstance(ids, list)}
            return rows + [{"id": id, "kind": kind} for kind, ids in lists.items() for id in ids]
    return []


def _verdict(row: dict[str, Any]) -> Verdict:
    kind, ask, reply, due, what = (_text(row.get(name)) for name in ("kind", "ask", "reply", "due", "what"))
    if kind not in KINDS or (kind == "request" and not ask) or (due and not (what or ask)):
        raise ValueError
    # "Tomorrow" is not a date, and would be wrong by the time that it was reused.
    return Verdict(kind, ask, reply, date.fromisoformat(due) if due else None, (what or ask) if due else "")


def _text(value: object) -> str:
    if not isinstance(value, str | None):
        raise ValueError
    return one_line(value or "")[:LONGEST]
