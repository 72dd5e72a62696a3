"""The conversation as the general rules see it: what the user last asked, and what has come back since."""

import re
from dataclasses import dataclass
from functools import cached_property

from dayflow.offline.general.results import REMINDER, Result
from dayflow.offline.request import Json, Request, blocks, text_of

# Text that the harness puts into the user's turns, and into the system prompt.
NOT_THE_USER = re.compile(r"Tool loaded\.$|\[structured-output-enforce\]|\[Request interrupted")
NOT_THE_AUTHOR = re.compile(
    r"(?m)^x-anthropic-billing-header:.*|^You are (?:a Claude agent|Claude Code),.*"
    r"|^(?:Messages from the agent that launched you|You are an agent working with the user)(?s:.*)"
)
ATTACHED = "<system-reminder>\nResult of calling the Read tool:"  # a file that an @path named


@dataclass(frozen=True)
class Turn:
    request: Request

    @cached_property
    def history(self) -> list[str | Result]:
        """What the user said and what the tools returned, in order."""
        events: list[str | Result] = []
        uses: dict[str, Json] = {}
        for message in self.request.body["messages"]:
            content = blocks(message["content"])
            uses |= {block["id"]: block for block in content if block["type"] == "tool_use"}
            got = [block for block in content if block["type"] == "tool_result"]
            got.sort(key=lambda block: list(uses).index(block["tool_use_id"]))  # they finish in any order
            results = [_result(uses[block["tool_use_id"]], block) for block in got]
            events += results
            # Words beside a result are a remark on it. But StructuredOutput's result ends a turn.
            if message["role"] == "user" and all(result.tool == "StructuredOutput" for result in results):
                events += filter(None, ["\n".join(filter(None, map(_said, content)))])
        return events

    @cached_property
    def prompts(self) -> list[str]:
        return [event for event in self.history if isinstance(event, str)] or [""]

    @property
    def prompt(self) -> str:
        return self.prompts[-1]

    @cached_property
    def system(self) -> str:
        return NOT_THE_AUTHOR.sub("", self.request.system).strip()

    @cached_property
    def asides(self) -> str:
        """The harness lists deferred tools and subagents in messages of its own."""
        return "\n".join(
            text_of(m["content"]) for m in self.request.body["messages"] if m["role"] == "system"
        )

    @cached_property
    def offered(self) -> dict[str, Json]:
        """The tools by full name. A deferred one counts once ToolSearch has loaded it."""
        tools = self.request.body.get("tools") or []
        return {tool["name"]: tool for tool in tools if "input_schema" in tool}

    @cached_property
    def since_prompt(self) -> list[Result]:
        start = max((n for n, event in enumerate(self.history) if isinstance(event, str)), default=0)
        return [event for event in self.history[start:] if isinstance(event, Result)]

    @cached_property
    def results(self) -> list[Result]:
        """This turn's results that hold facts."""
        return [result for result in self.since_prompt if _holds_facts(result)]

    @cached_property
    def all_results(self) -> list[Result]:
        return [event for event in self.history if isinstance(event, Result) and _holds_facts(event)]

    def results_of(self, tool: str) -> list[Result]:
        return [result for result in self.since_prompt if result.tool == tool]

    def refusals(self, tool: str) -> int:
        return sum(result.is_error for result in self.results_of(tool))


def _holds_facts(result: Result) -> bool:
    return result.tool not in ("ToolSearch", "StructuredOutput")


def _result(use: Json, got: Json) -> Result:
    return Result(use["name"], use["input"], text_of(got.get("content")), bool(got.get("is_error")))


def _said(block: Json) -> str:
    if block["type"] == "document" and block["source"].get("type") == "text":
        return str(block["source"]["data"])
    text: str = block.get("text", "")
    if text.startswith(ATTACHED):
        return "\n".join(re.findall(r"(?m)^ *\d+\t(.*)", text))
    text = REMINDER.sub("", text).strip()
    return "" if NOT_THE_USER.match(text) else text
