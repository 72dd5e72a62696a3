"""How the offline model serves an agent that is not Dayflow's. docs/offline.md lists the rules."""

import json

from dayflow.offline.general import output, report
from dayflow.offline.general.calling import call_to, next_calls
from dayflow.offline.general.turn import Turn
from dayflow.offline.request import Json, Reply, Request


def answer(request: Request) -> Reply:
    turn = Turn(request)
    choice: Json = request.body.get("tool_choice") or {}
    if choice.get("type") == "tool":
        return _forced(turn, choice["name"])
    if choice.get("type") != "none" and (calls := next_calls(turn)):
        return Reply(calls=calls[:1] if choice.get("disable_parallel_tool_use") else calls)
    if choice.get("type") == "any" and turn.offered:
        return _forced(turn, list(turn.offered)[-1])
    if "StructuredOutput" in turn.offered and turn.refusals("StructuredOutput") < 2:
        return Reply(report.NOTICE, _forced(turn, "StructuredOutput").calls)
    if request.output_schema is not None and "StructuredOutput" not in turn.offered:
        return Reply(json.dumps(output.filled(request.output_schema, turn), ensure_ascii=False))
    return Reply(report.written(turn))


def _forced(turn: Turn, name: str) -> Reply:
    if name not in turn.offered:
        return Reply(f"{report.NOTICE}\ntool_choice names {name}, which is not among the tools.")
    return Reply(calls=(call_to(turn.offered[name], turn),))
