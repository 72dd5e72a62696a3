"""From the table to the brief. Sorting and copying need no judgement, so code does them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from dayflow.backlog import corrections
from dayflow.backlog.verdicts import Verdict
from dayflow.run import Run
from dayflow.sources.records import Message, Task
from dayflow.text import one_line
from dayflow.views import View, as_sent, event_views, task_view

Sections = dict[str, list[str]]

JUST_MISSED, SOON = 3, 14  # days
DIGEST_ITEMS, DIGEST_LINE = 6, 200  # of each section; characters in each
LONGEST_HEADLINE = 600


@dataclass(frozen=True)
class Finding:
    message: Message
    verdict: Verdict


def gather(run: Run, table: Mapping[str, Verdict]) -> list[Finding]:
    """The mail that needs a reply or sets a deadline, most pressing first."""
    marks = corrections.by_id(run)
    found = []
    for id, verdict in table.items():
        message = run.sources.messages[id]
        if verdict.needs_reply and (message.answered or marks.get(id) is False):
            verdict = replace(verdict, kind="personal")
        if verdict.needs_reply or verdict.due:
            found.append(Finding(message, verdict))
    return sorted(found, key=lambda finding: _urgency(finding, run.settings.day))


def _urgency(finding: Finding, today: date) -> tuple[int, int, float]:
    """Due about now, then undated, then due later, then long past. Newer mail breaks a tie."""
    age = -finding.message.date.timestamp() if finding.message.date else 0.0
    if finding.verdict.due is None:
        return 1, 0, age
    days = (finding.verdict.due - today).days
    if days < -JUST_MISSED:
        return 3, -days, age
    return (0 if days <= SOON else 2), days, age


def sections(run: Run, found: Sequence[Finding]) -> Sections:
    today = run.settings.day
    tasks = sorted(run.sources.tasks.items + run.carried, key=lambda task: task.due or date.max)
    return {
        "Schedule": [_event(event, today) for event in event_views(run.sources.calendar.items)],
        "Needs a reply": [_request(f.message, f.verdict) for f in found if f.verdict.needs_reply],
        "Deadlines": [_deadline(f.message, f.verdict) for f in found if f.verdict.due],
        "Tasks": [_task(task, today) for task in tasks],
    }


def digest(run: Run, sections: Sections) -> str:
    unavailable = [*run.missing(), *(leg.name for leg in run.legs if leg.name == "inbox")]
    summary = {
        title: {"count": len(items), "first": [item[:DIGEST_LINE] for item in items[:DIGEST_ITEMS]]}
        for title, items in sections.items()
    }
    gaps = {"unread": len(run.sources.messages) - len(run.seen), "unavailable": unavailable}
    return f"The digest:\n{as_sent(summary | gaps)}"


def as_markdown(headline: str, sections: Sections) -> str:
    """Everything is folded to one line, so that nothing from a mail or a model can add an item."""
    lines = [one_line(headline)[:LONGEST_HEADLINE]]
    for title, items in sections.items():
        lines += [f"## {title}", *(f"- {one_line(item)}" for item in items or ["none"])]
    return "\n".join(lines)


def writes(run: Run, found: Sequence[Finding]) -> Iterator[tuple[str, object]]:
    """What the single agent would have asked to do, for `dayflow review`."""
    listed = {task.message_id for task in run.sources.tasks.items}
    for finding in found:
        verdict, source = finding.verdict, {"message_id": finding.message.id}
        if verdict.due and finding.message.id not in listed:
            yield "add_task", {"title": verdict.what, "due": verdict.due.isoformat(), **source}
        if verdict.needs_reply and verdict.reply:
            yield "save_draft", {**source, "body": verdict.reply}


def _request(message: Message, verdict: Verdict) -> str:
    reply = f" Suggested reply: {verdict.reply}" if verdict.reply else ""
    return f"{corrections.label(message)}: {verdict.ask}{reply} [{message.id}]"


def _deadline(message: Message, verdict: Verdict) -> str:
    return f"{verdict.due}: {verdict.what} ({corrections.label(message)}) [{message.id}]"


def _event(event: View, today: date) -> str:
    def clock(moment: str) -> str:
        return moment[11:16] if moment.startswith(str(today)) else f"{moment[:10]} {moment[11:16]}"

    ends = dict.fromkeys((event["start"], event["end"]))  # a reminder has no length
    when = "All day" if event["all_day"] else "–".join(map(clock, ends))
    place = f" ({event['location']})" if event["location"] else ""
    clashes = f". Clashes with {', '.join(event['clashes_with'])}" if event["clashes_with"] else ""
    return f"{when} {event['title']}{place}{clashes}"


def _task(task: Task, today: date) -> str:
    view, details = task_view(task), []
    if task.due:
        late = task.due < today
        details.append(
            "due today" if task.due == today else f"{'overdue since' if late else 'due'} {task.due}"
        )
    if task.priority:
        details.append(f"{view['priority']} priority")
    return (
        f"{view['title']} ({', '.join(details)}) [{task.id}]" if details else f"{view['title']} [{task.id}]"
    )
