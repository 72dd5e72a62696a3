"""Reads one turn from the harness: shows the answer as it comes, and bills this turn alone."""

from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from claude_agent_sdk import AssistantMessage, Message, StreamEvent, SystemMessage, TextBlock, ToolUseBlock

from dayflow.harness import PREFIX
from dayflow.run.legs import TOKEN_FIELDS
from dayflow.run.stream import Stream
from dayflow.tools import select

Show = Callable[[Literal["text", "thinking", "end"], str], None]  # a piece of a block, or that block's end
SUMS = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens", "costUSD")


@dataclass(kw_only=True)
class Turn(Stream):
    show: Show
    totals: dict[str, Any]  # the session's bill by model: up to this turn, and once settled, with it
    session: str | None = None
    compacted: bool = False
    streamed: set[str] = field(default_factory=set)  # replies, by id
    called: set[str] = field(default_factory=set)  # tools, by name

    async def read(self, messages: AsyncIterator[Message]) -> None:
        await super().read(self._watched(message) async for message in messages)

    def _watched(self, message: Message) -> Message:
        match message:
            case SystemMessage(subtype="init", data={"session_id": session}):
                self.session = session
            case StreamEvent(event={"delta": {"type": "text_delta", "text": piece}}):
                self.show("text", piece)
            case StreamEvent(event={"delta": {"type": "thinking_delta", "thinking": piece}}):
                self.show("thinking", piece)
            case StreamEvent(event={"type": "content_block_stop"}):
                self.show("end", "")
            case StreamEvent(event={"type": "message_start", "message": reply}):
                self.streamed.add(reply["id"])
            case AssistantMessage(error=None, content=[TextBlock(text=whole)], message_id=id):
                # After a broken stream the harness asks again without one, and the answer comes whole.
                if id not in self.streamed and message.model != "<synthetic>":
                    self.show("end", "")
                    self.show("text", whole)
                    self.show("end", "")
            case AssistantMessage(content=blocks):
                self.called |= {b.name.removeprefix(PREFIX) for b in blocks if isinstance(b, ToolUseBlock)}
            case SystemMessage(subtype="compact_boundary"):
                self.compacted = True
        return message

    @property
    def answer(self) -> str:
        return "\n".join(filter(None, self.texts))

    @property
    def unmade_writes(self) -> list[str]:
        """A small model may spell a call out in its answer, and say that the thing is done."""
        return [t.name for t in select(("write",)) if t.name in self.answer and t.name not in self.called]

    @property
    def size(self) -> int:
        """The tokens in the last request and its reply, all of which the next request will carry."""
        last = next(reversed(self.usage.values()), {})
        return sum(last.get(name) or 0 for name in TOKEN_FIELDS.values())

    def settle(self) -> None:
        """A result's bill is for the whole session, yesterday's turns too. So take the difference."""
        before, leg = self.totals, self.leg
        if self.result:
            self.totals = self.result.model_usage or before
            grown = {model: now for model, now in self.totals.items() if now != before.get(model)}
            ours: Any = {model: added(now, before.get(model, {}), -1) for model, now in grown.items()}
            self.result = replace(self.result, model_usage=ours)
        super().settle()
        if not self.result:  # a signal ended the harness, which saved its totals without telling us
            figures = [*(getattr(leg, name) for name in TOKEN_FIELDS), leg.cost_usd or 0.0]
            spent = dict(zip(SUMS, figures, strict=True))
            self.totals = before | {leg.model: added(spent, before.get(leg.model, {}))}


def added(one: Mapping[str, Any], other: Mapping[str, Any], sign: int = 1) -> dict[str, Any]:
    return {**one, **{name: one[name] + sign * other.get(name, 0) for name in SUMS}}
