"""From the table to the brief. Sorting and copying need no judgement, so code does them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from dayflow.brief import Item, gaps
from dayflow.brief.assemble import sections_of
from dayflow.brief.evidence import Evidence
from dayflow.brief.findings import Finding, Findings
from dayflow.brief.items import subject_of
from dayflow.run import Run
from dayflow.shard import corrections
from dayflow.shard.shapes import Verdict
from dayflow.sources.records import Message
from dayflow.sources.views import as_sent

JUST_MISSED, SOON = 3, 14  # days
DIGEST_ITEMS, DIGEST_LINE = 6, 200  # of each section; characters in each
LONGEST_TITLE = 300  # that add_task takes


@dataclass(frozen=True)
class Triaged:
    message: Message
    verdict: Verdict


def gather(run: Run, table: Mapping[str, Verdict]) -> list[Triaged]:
    """The mail that needs a reply or sets a deadline, most pressing first."""
    marks = corrections.by_id(run)
    found = []
    for id, message in run.sources.messages.items():
        if not (verdict := table.get(id)):
            continue
        if verdict.needs_reply and (message.answered or marks.get(id) is False):
            verdict = verdict.model_copy(update={"kind": "personal"})
        if verdict.needs_reply or verdict.deadlines:
            found.append(Triaged(message, verdict))
    return sorted(found, key=lambda each: _urgency(each, run.settings.day))


def _urgency(mail: Triaged, today: date) -> tuple[int, int, float]:
    """That of its most pressing deadline. Newer mail breaks a tie."""
    dues = [deadline.due for deadline in mail.verdict.deadlines] or [None]
    age = -mail.message.date.timestamp() if mail.message.date else 0.0
    return *min(_rank(due, today) for due in dues), age


def _rank(due: date | None, today: date) -> tuple[int, int]:
    """Due about now, then undated, then due later, then long past."""
    if due is None:
        return 1, 0
    days = (due - today).days
    if days < -JUST_MISSED:
        return 3, -days
    return (0 if days <= SOON else 2), days


def findings(found: Sequence[Triaged], today: date) -> Findings:
    requests = [
        Finding(f.verdict.ask, (f.message.id,), f.verdict.reply) for f in found if f.verdict.needs_reply
    ]
    deadlines = [Finding(d.what, (f.message.id,), due=d.due) for f in found for d in f.verdict.deadlines]
    return Findings(tuple(requests), tuple(sorted(deadlines, key=lambda each: _rank(each.due, today))))


def digest_for(findings: Findings, evidence: Evidence) -> str:
    unread = len(evidence.inbox.holds) - len(evidence.inbox.read)
    return digest_of(sections_of(findings, evidence), max(unread, 0), gaps.unavailable(evidence))


def digest_of(sections: Mapping[str, Sequence[Item]], unread: int, unavailable: Sequence[str]) -> str:
    summary = {
        title: {"count": len(items), "first": [item.text[:DIGEST_LINE] for item in items[:DIGEST_ITEMS]]}
        for title, items in sections.items()
    }
    return f"The digest:\n{as_sent(summary | {'unread': unread, 'unavailable': unavailable})}"


def writes(run: Run, found: Sequence[Triaged]) -> Iterator[tuple[str, object]]:
    """What the single agent would have asked to do, for `dayflow review`."""
    listed = {task.message_id for task in run.sources.tasks.items}
    for mail in found:
        verdict, source = mail.verdict, {"message_id": mail.message.id}
        for deadline in verdict.deadlines if mail.message.id not in listed else ():
            title = (deadline.what or subject_of(mail.message))[:LONGEST_TITLE]
            yield "add_task", {"title": title, "due": deadline.due and deadline.due.isoformat(), **source}
        if verdict.needs_reply and verdict.reply:
            yield "save_draft", {**source, "body": verdict.reply}
