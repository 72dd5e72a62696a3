"""What code makes sure of in every brief, whichever engine wrote it."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from dayflow.brief import SECTIONS, Brief, Item
from dayflow.run import Run
from dayflow.sources.records import Message
from dayflow.text import count, one_line

BULLET = re.compile(r"(?:[-*+•]|\d+[.)]) +")
CITED = re.compile(r"\[([^\[\]]+)\]")


def split(markdown: str) -> tuple[str, dict[str, list[str]]]:
    """Whatever comes before the first section, and the items of each section that is there."""
    titles = {title.lower(): title for title in SECTIONS}
    opening: list[str] = []
    sections: dict[str, list[str]] = {}
    items = opening
    for line in markdown.split("\n"):
        text = line.strip()
        bullet = BULLET.match(text)
        if not bullet and (title := titles.get(text.strip("#*: ").lower())):
            items = sections.setdefault(title, [])
        elif not text.strip("-=") or text.startswith(("```", "# ")):
            continue
        elif line[0].isspace() and items:
            items[-1] += " " + text[bullet.end() if bullet else 0 :]
        elif text.lstrip("-*+• ").rstrip(".").lower() != "none":
            items.append(text[bullet.end() if bullet else 0 :])
    return one_line(" ".join(opening)), sections


def cite(line: str, known: Collection[str]) -> tuple[Item, list[str]]:
    """The item, and any ids that it cites and that do not exist."""
    text = one_line(line)
    brackets = list(CITED.finditer(text))
    # An id belongs at the end. Elsewhere a bracket is more likely part of a subject, such as [URGENT].
    brackets = [found for found in brackets if found[1] in known or not text[found.end() :].strip(". ")]
    if not brackets:
        return Item(text), []
    last = brackets[-1]
    ids = [last[1]] if last[1] in known else [id.strip() for id in last[1].split(",")]
    invented = [id for id in ids if id not in known]
    rest = f"{text[: last.start()].rstrip()} {text[last.end() :].lstrip('. ')}".strip()
    warning = f"cites {', '.join(invented)}, which does not exist" if invented else ""
    return Item(rest, tuple(id for id in ids if id in known), warning), invented


def checked(run: Run, draft: Brief, headline: str, lines: dict[str, list[str]]) -> Brief:
    messages = run.sources.messages
    task_ids = {task.id for task in run.sources.tasks.items + run.carried} | _added_task_ids(run)
    notes = list(draft.notes)
    sections: dict[str, tuple[Item, ...]] = {}
    invented: list[str] = []
    for title in SECTIONS:
        if title not in lines:
            notes.append(f"The model left out the section {title}. Run it again.")
        known = messages.keys() if title == "Needs a reply" else messages.keys() | task_ids
        items = []
        for line in lines.get(title, []):
            item, unknown = (Item(one_line(line)), []) if title == "Schedule" else cite(line, known)
            invented += unknown
            items.append(item)
        if title == "Needs a reply":
            items = list(_still_open(items, messages))
        sections[title] = tuple(items)
    if invented := list(dict.fromkeys(invented)):
        notes.append(
            f"The brief cites {count(len(invented), 'id')} that no source has. Do not trust those items."
        )
    return replace(draft, headline=headline, sections=sections, notes=tuple(notes), invented=tuple(invented))


def gaps(run: Run) -> tuple[tuple[str, ...], list[str]]:
    """The sources that the brief lacks, and a note for everything that its reader should know is missing."""
    failed = {leg.name: leg for leg in run.legs if leg.error}
    unavailable, notes = [], []
    for name, source in run.sources.by_name().items():
        if source.error:
            notes.append(f"{name.capitalize()} unavailable ({source.error.code}). {source.error}")
        elif name in failed:
            notes.append(f"{name.capitalize()} unavailable ({failed[name].error}). {failed[name].problem}")
        if source.error or name in failed:
            unavailable.append(name)
        notes += source.notes

    total, read = len(run.sources.messages), len(run.seen & run.sources.messages.keys())
    if read < total and "inbox" not in unavailable:
        notes.append(
            f"The model read {read} of {total} messages. The rest may hold something that needs you."
        )
    today = run.settings.day.isoformat()
    days = {call.args.get("date") or today for call in run.calls if call.tool == "read_calendar"}
    if days and today not in days:
        notes.append("The model read the calendar for the wrong day, so the schedule is not today's.")
    return tuple(unavailable), notes


def _still_open(items: list[Item], messages: Mapping[str, Message]) -> Iterator[Item]:
    """Mail that the owner has answered needs no reply, whatever a model made of it."""
    for item in items:
        if not item.cites:
            yield replace(item, warning=item.warning or "cites no message")
        elif waiting := tuple(id for id in item.cites if not messages[id].answered):
            yield replace(item, cites=waiting)


def _added_task_ids(run: Run) -> set[str]:
    returned = " ".join(call.returned for call in run.calls if call.tool == "add_task")
    return set(re.findall(r'"id":"(\w+)"', returned))
