"""How the offline model uses the read tools, and what it knows afterwards."""

import re
from dataclasses import dataclass

from dayflow.offline.request import Json, Request

# A source's name, and the key of its list in the tool's data.
SOURCES = {"inbox": "messages", "calendar": "events", "tasks": "tasks"}

PAGE_SIZE = re.compile(
    r"(?i)\b(?:limit\s*(?:=|of)?|pages? of)\s*(\d+)|(\d+) (?:messages )?at (?:a time|once)"
)
KEEP_PAGING = re.compile(r"(?i)(?<!not )(?<!n't )keep paging|until `?next_offset`? is null")


@dataclass(frozen=True)
class Gathered:
    items: list[Json]
    error: str | None  # the code, if the source gave nothing but a failure
    previews: int  # results that the harness cut down to a preview


def offered(request: Request) -> list[str]:
    return [source for source in SOURCES if f"read_{source}" in request.tools]


def next_reads(request: Request) -> tuple[tuple[str, Json], ...]:
    """The next page of each source that is not finished."""
    calls = []
    for source in offered(request):
        tool = f"read_{source}"
        earlier = request.calls_to(tool)
        offset = earlier[-1].data.get("next_offset") if earlier else None
        if earlier and (offset is None or not KEEP_PAGING.search(request.instructions)):
            continue
        size = PAGE_SIZE.search(request.instructions)
        wanted = {
            "limit": int(size[1] or size[2]) if size else None,
            "offset": offset,
            "date": request.today and request.today.isoformat(),
        }
        calls.append(
            (tool, {key: value for key, value in wanted.items() if value and request.takes(tool, key)})
        )
    return tuple(calls)


def gathered(request: Request, source: str) -> Gathered:
    calls = request.calls_to(f"read_{source}")
    items = [item for call in calls for item in call.data.get(SOURCES[source], [])]
    previews = sum(call.envelope is None and not call.is_error for call in calls)
    if previews or any(call.data for call in calls):
        return Gathered(items, None, previews)
    failure = (calls[-1].envelope or {}).get("error", {}) if calls else {"code": "no_tool"}
    return Gathered([], failure.get("code", "tool_failed"), 0)
