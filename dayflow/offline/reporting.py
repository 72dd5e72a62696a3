"""The report on each source. A single agent writes these too, in its head, so that quality is equal."""

from collections import Counter
from datetime import date
from email.utils import parseaddr

from dayflow.offline.reading import Gathered
from dayflow.offline.request import Json
from dayflow.offline.triage import triage

Report = dict[str, list[list[str]]]  # rows of fields, under the name of each part


def report(source: str, found: Gathered, today: date) -> Report:
    if found.error:
        return {}
    parts = {"inbox": _inbox, "calendar": _calendar, "tasks": _tasks}[source](found.items, today)
    if found.previews and source == "inbox":
        parts["SKIPPED"].append(["unread", "the result was too large, and I saw only a preview of it"])
    return parts


def as_text(parts: Report) -> str:
    lines = []
    for name, rows in parts.items():
        lines += [name, *("- " + " | ".join(map(_field, row)) for row in rows or [["none"]])]
    return "\n".join(lines)


def from_text(text: str) -> Report:
    parts: Report = {}
    rows: list[list[str]] = []
    for line in text.split("\n"):
        if line.startswith("- ") and " | " in line:
            rows.append(line[2:].split(" | "))
        elif line.replace("_", "").isalpha() and line.isupper():
            rows = parts.setdefault(line, [])
    return parts


def sender_name(message: Json) -> str:
    sender = str(message.get("from") or "")
    name, address = parseaddr(sender[:300].replace("(", " ").replace(")", " "))
    return name or (address if "@" in address else sender) or "an unknown sender"


def _field(text: str) -> str:
    return " ".join(text.replace("|", "/").split()) or "-"


def _inbox(messages: list[Json], today: date) -> Report:
    replies, deadlines = [], []
    skipped: Counter[str] = Counter()
    for message in messages:
        reading = triage(message, today)
        sender, subject = sender_name(message), message.get("subject") or "(no subject)"
        if reading.needs_reply:
            replies.append([message["id"], sender, subject, reading.gist, reading.reply])
        if reading.due:
            deadlines.append([message["id"], str(reading.due), f"{reading.what} ({sender}, “{subject}”)"])
        if not reading.needs_reply and not reading.due:
            skipped[reading.kind] += 1
    return {
        "NEEDS_REPLY": replies,
        "DEADLINES": sorted(deadlines, key=lambda row: row[1]),
        "SKIPPED": [[kind, str(number)] for kind, number in skipped.most_common()],
    }


def _calendar(events: list[Json], today: date) -> Report:
    def clock(moment: str) -> str:
        return moment[11:16] if moment.startswith(str(today)) else f"{moment[:10]} {moment[11:16]}"

    def when(event: Json) -> str:
        ends = dict.fromkeys((event["start"], event["end"]))  # a reminder has no length
        return "All day" if event["all_day"] else "–".join(map(clock, ends))

    return {
        "EVENTS": [[when(event), event["title"], event.get("location") or "-"] for event in events],
        "CLASHES": [
            [when(event), event["title"], ", ".join(event["clashes_with"])]
            for event in events
            if event.get("clashes_with")
        ],
    }


def _tasks(tasks: list[Json], today: date) -> Report:
    parts: Report = {"OVERDUE": [], "TODAY": [], "LATER": []}
    for task in sorted(tasks, key=lambda task: task.get("due") or "9999"):
        due = task.get("due") or "9999"
        part = "OVERDUE" if due < str(today) else "TODAY" if due == str(today) else "LATER"
        parts[part].append([task["id"], task.get("due") or "-", task.get("priority") or "-", task["title"]])
    return parts
