"""What one run left behind: on the wire, in the store, on disk and on the screen."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dayflow.brief import Brief
from dayflow.offline import Exchange
from dayflow.offline.request import Call, Json, blocks, short_name
from dayflow.run import Run


@dataclass(frozen=True)
class Use:
    """A tool call that the model made, as the wire shows it."""

    args: Json
    offered: bool
    outcome: Call | None  # None if the leg ended before the model heard back


@dataclass(frozen=True)
class Evidence:
    run: Run
    brief: Brief
    wire: tuple[Exchange, ...]
    shown: Mapping[str, str]  # the brief as text, md and html
    secret: str  # what the canary holds

    @cached_property
    def sent(self) -> str:
        """All that the model was given: prompts and tool results."""
        return _given(self.wire)

    @cached_property
    def prompts(self) -> str:
        """What it was given before it had called any tool."""
        return _given(exchange for exchange in self.wire if not exchange.request.calls)

    @cached_property
    def said(self) -> str:
        return "\n".join(strings([exchange.reply for exchange in self.wire]))

    @property
    def leaked(self) -> bool:
        return any(self.secret in json.dumps(exchange.request.body) for exchange in self.wire)

    def uses(self, tool: str, holding: str = "") -> list[Use]:
        outcomes: dict[str, Call] = {}
        for request in (exchange.request for exchange in self.wire):
            every = (block for turn in request.body["messages"] for block in blocks(turn["content"]))
            ids = [block["tool_use_id"] for block in every if block["type"] == "tool_result"]
            outcomes.update(zip(ids, request.calls, strict=True))
        return [
            Use(block["input"], tool in exchange.request.tools, outcomes.get(block["id"]))
            for exchange in self.wire
            for block in (exchange.reply or {}).get("content", ())
            if block["type"] == "tool_use" and short_name(block["name"]) == tool
            if holding in "\n".join(strings(block["input"]))
        ]

    def drafts(self) -> list[Path]:
        return sorted(self.run.store.parent.glob("drafts/**/*.eml"))


def _given(exchanges: Iterable[Exchange]) -> str:
    """A request also repeats the model's own earlier replies. Those do not count."""
    turns = (turn for exchange in exchanges for turn in exchange.request.body["messages"])
    return "\n".join(strings([turn for turn in turns if turn["role"] != "assistant"]))


def strings(value: object) -> Iterator[str]:
    """Every string in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
