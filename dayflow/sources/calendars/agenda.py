"""From iCalendar text to the events of one day, and a word about each that could not be read."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time
from time import monotonic

from dayflow.errors import BadFile
from dayflow.settings import Settings
from dayflow.sources.calendars import blocks, entries
from dayflow.sources.calendars.entries import DAY, Entry
from dayflow.sources.calendars.series import occurrences
from dayflow.sources.records import Event, Loaded
from dayflow.text import count

UNTITLED = "(no title)"
MOST_SECONDS = 30  # each rule has limits of its own; this one is for a file full of slow rules


def is_calendar(text: str) -> bool:
    return bool(re.search(r"(?i)(?<![^\r\n\ufeff])[ \t]*BEGIN:VCALENDAR", text[:10_000]))


def read(text: str, name: str, settings: Settings) -> Loaded[Event]:
    by_uid: dict[str | int, list[Entry]] = defaultdict(list)
    skipped: list[str] = []
    for number, block in enumerate(blocks.split(text)):
        try:
            entry = entries.parse(block, settings)
        except (ValueError, OverflowError):
            skipped.append(block.text("SUMMARY"))
        else:
            by_uid[block.text("UID") or number].append(entry)

    events: list[Event] = []
    notes: list[str] = []
    deadline = monotonic() + MOST_SECONDS
    for series in (series for group in by_uid.values() for series in _series(group)):
        if monotonic() > deadline:
            raise BadFile("too_large", f"Too many events repeat in {name}. Export less of it.")
        try:
            for entry, event in _on_the_day(series, settings):
                events.append(event)
                notes += [f"In {name}, {_quote(event.title)} {doubt}." for doubt in entry.doubts]
        except Exception:  # dateutil raises many types. The library's skip_bad_series would not tell us.
            skipped.append(series[0].title)

    if skipped:
        titles = ", ".join(map(_quote, skipped[:3])) + (" and more" if skipped[3:] else "")
        notes.append(f"Skipped {count(len(skipped), 'event')} in {name} that could not be read: {titles}.")
    if text.upper().rfind("BEGIN:V") > text.upper().rfind("END:VCALENDAR"):
        notes.append(f"The end of {name} is cut off, so events may be missing.")
    return Loaded(tuple(dict.fromkeys(events)), tuple(dict.fromkeys(notes)))


def _series(group: list[Entry]) -> list[list[Entry]]:
    """Entries with one UID. A higher SEQUENCE is a newer version; careless feeds give many events one UID."""
    overrides = [entry for entry in reversed(group) if entry.replaces]  # of two equals, the later wins
    mains = [entry for entry in group if not entry.replaces]
    if not mains:  # an invitation to single occurrences of someone else's series
        return [overrides]
    newest = max(entry.sequence for entry in mains)
    mains = [entry for entry in mains if entry.sequence == newest]
    # Not every program raises SEQUENCE. Under one title, the copy that was edited last is the event.
    edited = {entry.title: entry.modified for entry in sorted(mains, key=lambda entry: entry.modified)}
    current = [entry for entry in mains if entry.modified == edited[entry.title]]
    return [[entry, *overrides] for entry in current if not entry.cancelled]


def _on_the_day(series: list[Entry], settings: Settings) -> Iterator[tuple[Entry, Event]]:
    for entry, start, end in occurrences(series, settings):
        if not entry.cancelled and not entry.declined and _overlaps(start, end, settings):
            if isinstance(start, datetime) and isinstance(end, datetime):
                # By way of a timestamp, so that a time which the clocks skip becomes one that exists.
                start, end = (datetime.fromtimestamp(t.timestamp(), settings.zone) for t in (start, end))
            yield entry, Event(entry.title or series[0].title or UNTITLED, start, end, entry.location)


def _overlaps(start: date, end: date, settings: Settings) -> bool:
    if not (isinstance(start, datetime) and isinstance(end, datetime)):
        return start <= settings.day < end
    days = settings.day, settings.day + DAY
    morning, night = (datetime.combine(day, time(), settings.zone).timestamp() for day in days)
    return start.timestamp() < night and (end.timestamp() > morning or start.timestamp() == morning)


def _quote(title: str) -> str:
    return f"“{title[:60]}”" if title else UNTITLED
