"""Reading several days of the calendar, page by page."""

from collections.abc import Iterable
from datetime import date

from dayflow.offline.request import Call, Json, Request


def unread(request: Request, days: Iterable[date]) -> tuple[tuple[str, Json], ...]:
    calls: list[tuple[str, Json]] = []
    for day in days:
        pages = _pages(request, day)
        if not pages:
            calls.append(("read_calendar", {"date": str(day)}))
        elif offset := pages[-1].data.get("next_offset"):
            calls.append(("read_calendar", {"date": str(day), "offset": offset}))
    return tuple(calls)


def events(request: Request, day: date) -> list[Json]:
    return [event for page in _pages(request, day) for event in page.data.get("events", [])]


def _pages(request: Request, day: date) -> list[Call]:
    return [call for call in request.calls_to("read_calendar") if call.args.get("date") == str(day)]
