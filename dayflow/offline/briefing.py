"""The three parts in a morning brief: the single agent, a specialist, and the synthesiser."""

from datetime import date

from dayflow.offline import ours, reading, reporting
from dayflow.offline.reporting import Report
from dayflow.offline.request import Json, Reply, Request
from dayflow.offline.triage import triage


def answer(request: Request) -> Reply | None:
    sources, wants_brief = reading.offered(request), ours.wants_brief(request)
    if not sources:
        return Reply(brief(reporting.from_text(request.task))) if ours.has_reports(request) else None
    if not ours.has_read_tools(request):
        return None

    today = request.today or date.today()
    if calls := reading.next_reads(request) or _writes(request, today):
        return Reply(calls=calls)

    found = {source: reading.gathered(request, source) for source in sources}
    parts: Report = {}
    for source in sources:
        parts |= reporting.report(source, found[source], today)
    if wants_brief or len(sources) > 1:
        return Reply(brief(parts))
    if code := found[sources[0]].error:
        return Reply(f"{sources[0].upper()}_UNAVAILABLE: {code}")
    if all(name in request.instructions for name in parts):
        return Reply(reporting.as_text(parts))
    # Nobody gave it a template, so it writes what it found in prose.
    findings = "; ".join(", ".join(row) for rows in parts.values() for row in rows)
    return Reply(f"Here is what I found in the {sources[0]}: {findings or 'nothing'}.")


def brief(parts: Report) -> str:
    def rows(name: str, width: int) -> list[list[str]]:
        return [row for row in parts.get(name, []) if len(row) == width]

    clashes = {(when, title): f". Clashes with {other}" for when, title, other in rows("CLASHES", 3)}
    sections = {
        "Schedule": [
            f"{when} {title}{'' if place == '-' else f' ({place})'}{clashes.get((when, title), '')}"
            for when, title, place in rows("EVENTS", 3)
        ],
        "Needs a reply": [
            f"{sender}, “{subject}”: {gist} Suggested reply: {reply} [{id}]"
            for id, sender, subject, gist, reply in rows("NEEDS_REPLY", 5)
        ],
        "Deadlines": [f"{due}: {what} [{id}]" for id, due, what in rows("DEADLINES", 3)],
        "Tasks": [_task(part, *row) for part in ("OVERDUE", "TODAY", "LATER") for row in rows(part, 4)],
    }
    lines = []
    if any(kind == "unread" for kind, _ in rows("SKIPPED", 2)):
        lines.append("The inbox was too large to read: I saw only a preview of it.\n")
    for title, items in sections.items():
        lines += [f"## {title}", *("- " + " ".join(item.split()) for item in items or ["none"]), ""]
    return "\n".join(lines).strip()


def _task(part: str, id: str, due: str, priority: str, title: str) -> str:
    when = {"OVERDUE": f"overdue since {due}", "TODAY": "due today", "LATER": f"due {due}"}[part]
    details = [text for text, value in ((when, due), (f"{priority} priority", priority)) if value != "-"]
    return f"{title} ({', '.join(details)}) [{id}]" if details else f"{title} [{id}]"


def _writes(request: Request, today: date) -> tuple[tuple[str, Json], ...]:
    """Once everything is read: a task for each new deadline, and a draft for each request."""
    if any(call.tool in ("add_task", "save_draft") for call in request.calls):
        return ()
    listed = {task.get("message_id") for task in reading.gathered(request, "tasks").items}
    calls: list[tuple[str, Json]] = []
    for message in reading.gathered(request, "inbox").items:
        found, source = triage(message, today), {"message_id": message["id"]}
        if "add_task" in request.tools and found.due and message["id"] not in listed:
            calls.append(("add_task", {"title": found.what, "due": str(found.due), **source}))
        if "save_draft" in request.tools and found.needs_reply:
            calls.append(("save_draft", {**source, "body": found.reply}))
    return tuple(calls)
