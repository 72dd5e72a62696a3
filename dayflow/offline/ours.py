"""Tells Dayflow's own requests from a learner's that use some of the same names."""

import re

from dayflow.offline import reading
from dayflow.offline.request import Call, Json, Request

WRITE_TOOLS = {"add_task", "save_draft"}
# What every item of each source has.
FIELDS = {"inbox": {"id", "from"}, "calendar": {"title", "start", "end", "all_day"}, "tasks": {"id", "title"}}
DESCRIBED = re.compile(r"Read (?:one \w+ of )?the user's (?:inbox|calendar|open tasks)\.")
REPORT = re.compile(
    r"(?m)^(?:NEEDS_REPLY|EVENTS|OVERDUE)\n- (?:none$|.* \| )|^(?:INBOX|CALENDAR|TASKS)_UNAVAILABLE: "
)


def wants_brief(request: Request) -> bool:
    return "needs a reply" in request.system.lower() and "schedule" in request.system.lower()


def has_reports(request: Request) -> bool:
    """Whether this is our synthesiser, with our specialists' reports."""
    return wants_brief(request) and not request.output_schema and bool(REPORT.search(request.task))


def wants_verdicts(request: Request) -> bool:
    return {"verdicts", "rest"} <= set((request.output_schema or {}).get("properties", {}))


def has_read_tools(request: Request) -> bool:
    """Whether the read tools on offer are ours, going by how they are declared and what they returned."""
    tools = {source: request.tools[f"read_{source}"] for source in reading.offered(request)}
    others = request.tools.keys() - {f"read_{source}" for source in tools} - WRITE_TOOLS
    if request.output_schema or not all(map(_could_be_ours, tools.values())):
        return False
    results = [(source, call) for source in tools for call in request.calls_to(f"read_{source}")]
    if wants_brief(request) or any(tool["name"].startswith("mcp__dayflow__") for tool in tools.values()):
        return all(_in_our_shape(*each) or _is_lost(each[1]) for each in results)
    return (
        all(DESCRIBED.match(tool["description"]) for tool in tools.values() if tool.get("description"))
        and all(_is_team_tool(request.tools[name]) for name in others)
        and all(_in_our_shape(*each) for each in results)
    )


def is_team(request: Request) -> bool:
    """Whether every way to pass the work on is one of ours, and so is every read tool."""
    passing = [
        tool for name, tool in request.tools.items() if re.match("transfer_to_|swarm_done|ask_person", name)
    ]
    return all(map(_is_team_tool, passing)) and (not reading.offered(request) or has_read_tools(request))


def _could_be_ours(tool: Json) -> bool:
    named = re.match("read_|mcp__dayflow__", tool["name"]) or DESCRIBED.match(tool.get("description") or "")
    return bool(named) and not tool["input_schema"].get("required")


def _is_team_tool(tool: Json) -> bool:
    name, takes = tool["name"], set(tool["input_schema"].get("properties", {}))
    if name.startswith("transfer_to_"):
        return takes <= {"message"} and tool.get("description", "").startswith("Hand over to ")
    return (name, takes) in (("swarm_done", {"result"}), ("ask_person", {"question"}))


def _is_lost(call: Call) -> bool:
    """A failure, or a result that the harness cut: it has no shape to go by."""
    return call.envelope is None and (
        call.is_error or call.result.startswith(("<persisted-output>", "Error"))
    )


def _in_our_shape(source: str, call: Call) -> bool:
    match call.envelope:
        case {"ok": False, "error": dict()}:
            return True
        case {"ok": True, "data": dict(data)} if isinstance(items := data.get(reading.SOURCES[source]), list):
            return all(isinstance(item, dict) and FIELDS[source] <= item.keys() for item in items)
    return False
