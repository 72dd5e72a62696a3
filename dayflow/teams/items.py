"""A conversation as a flat list of items, which is easier to filter than the API's nested messages."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from anthropic.types import MessageParam

Role = Literal["user", "assistant"]


@dataclass(frozen=True)
class MessageItem:
    role: Role
    text: str
    agent: str = ""  # who said it, if an agent did


@dataclass(frozen=True)
class ToolCallItem:
    agent: str
    id: str
    name: str
    args: dict[str, Any]


@dataclass(frozen=True)
class ToolResultItem:
    agent: str
    id: str  # of its call
    output: str
    is_error: bool


Item = MessageItem | ToolCallItem | ToolResultItem


@dataclass(frozen=True)
class HandoffCallItem(ToolCallItem):
    target: str


@dataclass(frozen=True)
class HandoffOutputItem(ToolResultItem):
    """Give this to `run_handoffs` in place of a task, and the run is replayed from here."""

    target: str
    received: tuple[Item, ...]  # what the next agent was shown, after the filter

    @property
    def messages(self) -> list[MessageParam]:
        return as_messages(self.received)


def as_messages(items: Iterable[Item]) -> list[MessageParam]:
    turns = groupby(items, role_of)
    messages: list[Any] = [{"role": role, "content": list(map(_block, turn))} for role, turn in turns]
    return messages


def role_of(item: Item) -> Role:
    if isinstance(item, MessageItem):
        return item.role
    return "assistant" if isinstance(item, ToolCallItem) else "user"


def _block(item: Item) -> Any:
    if isinstance(item, MessageItem):
        return {"type": "text", "text": item.text}
    if isinstance(item, ToolCallItem):
        return {"type": "tool_use", "id": item.id, "name": item.name, "input": item.args}
    return {"type": "tool_result", "tool_use_id": item.id, "content": item.output, "is_error": item.is_error}
