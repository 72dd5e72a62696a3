"""From the table to the brief. Sorting and copying need no judgement, so code does them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from dayflow.brief import Item, gaps
from dayflow.brief.assemble import sections_of
from dayflow.brief.evidence import Evidence
from dayflow.brief.findings import Finding, Findings
from dayflow.run import Run
from dayflow.shard import corrections
from dayflow.shard.verdicts import Verdict
from dayflow.sources.records import Message
from dayflow.sources.views import as_sent

JUST_MISSED, SOON = 3, 14  # days
DIGEST_ITEMS, DIGEST_LINE = 6, 200  # of each section; characters in each


@dataclass(frozen=True)
class Judged:
    message: Message
    verdict: Verdict


def gather(run: Run, table: Mapping[str, Verdict]) -> list[Judged]:
    """The mail that needs a reply or sets a deadline, most pressing first."""
    marks = corrections.by_id(run)
    found = []
    for id, verdict in table.items():
        message = run.sources.messages[id]
        if verdict.needs_reply and (message.answered or marks.get(id) is False):
            verdict = replace(verdict, kind="personal")
        if verdict.needs_reply or verdict.due:
            found.append(Judged(message, verdict))
    return sorted(found, key=lambda finding: _urgency(finding, run.settings.day))


def _urgency(finding: Judged, today: date) -> tuple[int, int, float]:
    """Due about now, then undated, then due later, then long past. Newer mail breaks a tie."""
    age = -finding.message.date.timestamp() if finding.message.date else 0.0
    if finding.verdict.due is None:
        return 1, 0, age
    days = (finding.verdict.due - today).days
    if days < -JUST_MISSED:
        return 3, -days, age
    return (0 if days <= SOON else 2), days, age


def findings(found: Sequence[Judged]) -> Findings:
    requests = [
        Finding(f.verdict.ask, (f.message.id,), f.verdict.reply) for f in found if f.verdict.needs_reply
    ]
    deadlines = [Finding(f.verdict.what, (f.message.id,), due=f.verdict.due) for f in found if f.verdict.due]
    return Findings(tuple(requests), tuple(deadlines))


def digest_for(findings: Findings, evidence: Evidence) -> str:
    unread = len(evidence.inbox.holds) - len(evidence.inbox.read)
    return digest_of(sections_of(findings, evidence), max(unread, 0), gaps.unavailable(evidence))


def digest_of(sections: Mapping[str, Sequence[Item]], unread: int, unavailable: Sequence[str]) -> str:
    summary = {
        title: {"count": len(items), "first": [item.text[:DIGEST_LINE] for item in items[:DIGEST_ITEMS]]}
        for title, items in sections.items()
    }
    return f"The digest:\n{as_sent(summary | {'unread': unread, 'unavailable': unavailable})}"


def writes(run: Run, found: Sequence[Judged]) -> Iterator[tuple[str, object]]:
    """What the single agent would have asked to do, for `dayflow review`."""
    listed = {task.message_id for task in run.sources.tasks.items}
    for finding in found:
        verdict, source = finding.verdict, {"message_id": finding.message.id}
        if verdict.due and finding.message.id not in listed:
            yield "add_task", {"title": verdict.what, "due": verdict.due.isoformat(), **source}
        if verdict.needs_reply and verdict.reply:
            yield "save_draft", {**source, "body": verdict.reply}
