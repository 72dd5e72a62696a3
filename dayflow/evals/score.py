"""One brief against the right answers. Items cite message ids, so scoring is set arithmetic."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from dayflow.brief import Brief
from dayflow.evals.answers import Answers


@dataclass(frozen=True)
class Miss:
    kind: str
    id: str  # empty for an item that cites nothing
    detail: str = ""
    unread: bool = False  # the message never reached a model, so the fault is the pipeline's


@dataclass(frozen=True)
class Score:
    """A share is None where there is nothing to take a share of."""

    recall: float | None  # of the messages that need a reply, the share that the brief lists
    precision: float | None  # of what the brief lists, the share that needs a reply
    deadlines: float | None  # of the deadlines, the share that the brief gives with the right date
    invented: int
    read: float | None
    misses: tuple[Miss, ...]


def score(brief: Brief, answers: Answers, inbox: Collection[str], seen: Collection[str]) -> Score:
    """`inbox` is every message's id, and `seen` those that reached a model."""
    wanted, listed = set(answers.needs_reply), set(brief.needs_reply)
    found = wanted & listed
    # An item that cites no real message still takes the reader's time, so it counts against precision.
    baseless = [item for item in brief.sections.get("Needs a reply", ()) if not item.cites]

    misses = [Miss("missed", id, unread=id not in seen) for id in answers.needs_reply if id not in listed]
    misses += [Miss("false_alarm", id) for id in brief.needs_reply if id not in wanted]
    misses += [Miss("uncited", "", item.text) for item in baseless]
    misses += [Miss("invented", id) for id in brief.invented]
    misses += deadline_misses(brief, answers, inbox, seen)

    due = answers.deadlines or {}
    lost = sum(miss.kind in ("missed_deadline", "wrong_date") for miss in misses)
    return Score(
        recall=share(len(found), len(wanted)),
        precision=share(len(found), len(listed) + len(baseless)),
        deadlines=share(len(due) - lost, len(due)),
        invented=len(brief.invented),
        read=share(sum(id in seen for id in inbox), len(inbox)),
        misses=tuple(misses),
    )


def deadline_misses(
    brief: Brief, answers: Answers, inbox: Collection[str], seen: Collection[str]
) -> Iterator[Miss]:
    if answers.deadlines is None:
        return
    given: dict[str, set[str]] = {}
    for entry in brief.deadlines:
        if (id := entry["id"]) and id in inbox:  # the section may cite tasks too
            given.setdefault(id, set()).add(entry["date"] or "no date")
    for id, due in answers.deadlines.items():
        if id not in given:
            yield Miss("missed_deadline", id, f"due {due}", unread=id not in seen)
        elif given[id] != {due.isoformat()}:  # offering several dates is not knowing the date
            yield Miss("wrong_date", id, f"gave {' and '.join(sorted(given[id]))}, due {due}")
    for id, dates in given.items():
        if id not in answers.deadlines:
            yield Miss("false_deadline", id, f"gave {' and '.join(sorted(dates))}")


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
