"""How the offline model uses the read tools, and what it knows afterwards."""

import re
from dataclasses import dataclass

from dayflow.offline.request import Json, Request

# A source's name, and the key of its list in the tool's data.
SOURCES = {"inbox": "messages", "calendar": "events", "tasks": "tasks"}

PAGE_SIZE = re.compile(
    r"(?i)\b(?:limit\s*(?:=|of)?|pages? of)\s*(\d+)|(\d+) (?:messages )?at (?:a time|once)"
)
# The ways to ask for more than one page: by the field, by the pages, by the whole, or as a loop.
KEEP_PAGING = re.compile(
    r"""\bnext[_\ ]offset | \bpaginat | \bpag(?:e|ing)\ (?:through|on|until|to\ the\ (?:end|last))\b
    | \b(?:every|each|all|next|last|final|more|further|remaining|following|subsequent|other|many)
      \ (?:of\ )?(?:the\ |its\ )?pages?\b
    | \bpage\ (?:by|after)\ page | \b(?:keep|continue|go|carry)\ (?:on\ )?(?:paging|reading|fetching)
    | \b(?:whole|entire|full|complete|rest\ of\ the)\ (?:inbox|mailbox)
    | \b(?:read|fetch|get|see|seen)\ (?:all|every)\ (?:\w+\ ){0,2}(?:messages?|e?mails?|inbox|it)\b
    | \b(?:keep|continue|repeat|again|loop|go\ on|carry\ on|read|pages?|paging|offset)\b.{0,80}
      \b(?:until|till|while|as\ long\ as|to\ the\ (?:very\ )?end)\b""",
    re.IGNORECASE | re.VERBOSE,
)
NOT = r"(?:\b(?:not|never|no\ need|ignore|skip|avoid)|n['’]t)\b"
REFUSED = re.compile(rf"(?i){NOT}[^,:]*$")  # what comes next in this clause is not to be done
NEVER_STOP = re.compile(
    rf"(?i){NOT}.{{0,40}}\b(?:stop|skip|miss|forget|until|before)\b.{{0,60}}(?:\bpag(?:e|ing)|offset|message)"
)


@dataclass(frozen=True)
class Gathered:
    items: list[Json]
    error: str | None  # the code, if the source gave nothing but a failure
    previews: int  # results that the harness cut down to a preview


def offered(request: Request) -> list[str]:
    return [source for source in SOURCES if f"read_{source}" in request.tools]


def told_to_read_on(instructions: str) -> bool:
    for sentence in re.split(r"[.;!?] ", " ".join(instructions.split())):
        asked = KEEP_PAGING.search(sentence)
        if NEVER_STOP.search(sentence) or (asked and not REFUSED.search(sentence[: asked.start()])):
            return True
    return False


def next_reads(request: Request) -> tuple[tuple[str, Json], ...]:
    """The next page of each source that is not finished."""
    calls = []
    for source in offered(request):
        tool = f"read_{source}"
        earlier = request.calls_to(tool)
        offset = earlier[-1].data.get("next_offset") if earlier else None
        if earlier and (offset is None or not told_to_read_on(request.instructions)):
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
