"""A request as the offline model sees it, and the reply that it gives."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from dayflow.offline.dates import MONTH, find_dates

Json = dict[str, Any]

ISO_DATE = r"\d{4}-\d\d-\d\d"
# What may come just before today's date, the surest first.
TODAY_CUES = (
    re.compile(r"(?i)\btoday\b"),
    re.compile(r"(?im)\b(?:date|day|as of|report on|brief for)\b|(?:^|\. )it(?: is|['’]s)\b|^\[?(?=\d{4}-)"),
)
FULL_DATE = re.compile(rf"(?i){ISO_DATE}|\d[./]\d+[./]\d|\d.*\b{MONTH}|\b{MONTH}.*\d")  # not just "Friday"


def blocks(content: str | list[Json] | None) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def text_of(content: str | list[Json] | None) -> str:
    return "\n".join(block["text"] for block in blocks(content) if block["type"] == "text")


def short_name(tool: str) -> str:
    """The harness offers `read_inbox` as `mcp__dayflow__read_inbox`."""
    return tool.rpartition("__")[2]


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[tuple[str, Json], ...] = ()  # tool names, short or full, with their arguments
    stop_reason: str | None = None  # such as "max_tokens", in place of the one that fits


@dataclass(frozen=True)
class Call:
    """A tool call from earlier in the conversation, with what came back."""

    tool: str
    args: Json
    result: str
    is_error: bool

    @cached_property
    def envelope(self) -> Json | None:
        """None if the result is not an envelope, as when the harness has cut it."""
        with suppress(ValueError):
            parsed, _ = json.JSONDecoder().raw_decode(self.result)
            if isinstance(parsed, dict) and "ok" in parsed:
                return parsed
        return None

    @property
    def data(self) -> Json:
        return (self.envelope or {}).get("data") or {}


@dataclass(frozen=True)
class Request:
    body: Json

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @cached_property
    def system(self) -> str:
        return text_of(self.body.get("system"))

    @cached_property
    def task(self) -> str:
        """The first thing that the user said."""
        return next(text_of(turn["content"]) for turn in self.body["messages"] if turn["role"] == "user")

    @cached_property
    def instructions(self) -> str:
        return f"{self.system}\n{self.task}"

    @cached_property
    def tools(self) -> dict[str, Json]:
        """The tools on offer, by short name. Where two servers use the same one, by full name."""
        offered = {t["name"]: t for t in self.body.get("tools") or [] if not t.get("defer_loading")}
        taken = Counter(map(short_name, offered))
        return {short_name(name) if taken[short_name(name)] == 1 else name: t for name, t in offered.items()}

    def takes(self, tool: str, argument: str) -> bool:
        return argument in self.tools[tool].get("input_schema", {}).get("properties", {})

    @property
    def output_schema(self) -> Json | None:
        """The schema that the answer must fit, whether the harness or the API's own option asks for it."""
        asked = (self.body.get("output_config") or {}).get("format") or self.body.get("output_format") or {}
        schema: Json | None = self.tools.get("StructuredOutput", {}).get("input_schema", asked.get("schema"))
        return schema

    @cached_property
    def calls(self) -> list[Call]:
        every = [block for turn in self.body["messages"] for block in blocks(turn["content"])]
        uses = {block["id"]: block for block in every if block["type"] == "tool_use"}
        return [
            Call(
                short_name(use["name"]), use["input"], text_of(got.get("content")), bool(got.get("is_error"))
            )
            for got in every
            if got["type"] == "tool_result" and (use := uses[got["tool_use_id"]])
        ]

    def calls_to(self, tool: str) -> list[Call]:
        return [call for call in self.calls if call.tool == tool]

    @cached_property
    def today(self) -> date | None:
        """The day that the prompt states, or else the one that the harness slipped in."""
        asides = "\n".join(text_of(t["content"]) for t in self.body["messages"] if t["role"] == "system")
        harness = stated_day(asides, date.today())
        return stated_day(self.instructions, harness or date.today()) or harness


def stated_day(text: str, near: date) -> date | None:
    """The first date, in figures or in words, that the text gives as today's. `near` supplies a lost year."""
    for cue in TODAY_CUES:
        for said in cue.finditer(text):
            rest = " ".join(text[said.end() : said.end() + 80].split("\n")[0].split())
            for found in find_dates(rest, near):
                before, words = rest[: found.start], rest[found.start : found.end]
                if len(before) <= 30 and not re.search(r"\d", before) and FULL_DATE.search(words):
                    return found.day
    return None
