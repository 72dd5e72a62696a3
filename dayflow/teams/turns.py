"""One member's turn: lesson 81's loop, with a checkpoint after every reply and every tool result.

The loop keeps no place of its own. It reads what to do next from the saved messages, so starting a
turn and resuming one are the same code.
"""

from collections.abc import Callable
from typing import Any

from anthropic.types import ToolParam, ToolUseBlock

from dayflow import loop
from dayflow.teams.agents import TRANSFER, Agent, transfer_tools
from dayflow.teams.handoffs import SKIPPED
from dayflow.teams.state import SwarmState, Turn
from dayflow.teams.toolbox import tools_of, use
from dayflow.tools import Envelope, failure

DONE, ASK = "swarm_done", "ask_person"


async def take_turn(
    chat: loop.Conversation, member: Agent, state: SwarmState, save: Callable[[], None]
) -> Turn | None:
    """None if the member has to wait for the person."""
    tools = tools_of(member)
    while True:
        reply, results = _last_reply(state.messages)
        calls = [ToolUseBlock(**block) for block in reply or () if block["type"] == "tool_use"]
        if reply is None or (calls and len(results) == len(calls)):
            await _request(chat, state)
            save()
            continue

        ending = _ending(member, calls)
        if ending or not calls:
            for call in calls:
                loop.result_of(chat, call, {"ok": True, "data": {}} if call is ending else SKIPPED)
            return _turn(member, reply, ending)

        call = calls[len(results)]
        if call.name == ASK and member.can_ask:
            envelope = _answer_to(call, state)
        else:
            envelope = await use(chat.run, tools, call)
        if envelope is None:
            return None
        if not results:
            state.messages.append({"role": "user", "content": results})
        results.append(loop.result_of(chat, call, envelope))
        save()


def opening(state: SwarmState) -> Any:
    """A member sees the task, what the person has said, and the last output. Not the whole history."""
    texts = [state.task]
    texts += [f"The person was asked: {asked}\nThe person answered: {said}" for asked, said in state.answers]
    texts += [f"The {turn.member} wrote:\n{turn.output or '(nothing)'}" for turn in state.turns[-1:]]
    return {"role": "user", "content": [{"type": "text", "text": text} for text in texts]}


def offered_to(member: Agent, team: dict[str, Agent]) -> list[ToolParam]:
    tools = loop.describe(list(tools_of(member).values()))
    tools += transfer_tools(
        member, team, _takes("message", "Your whole output. They see nothing else of yours")
    )
    if member.can_finish:
        schema = _takes("result", "The finished work, and nothing else")
        tools.append({"name": DONE, "description": "End the whole team's work.", "input_schema": schema})
    if member.can_ask:
        about = "Ask the person for a fact or a choice that only they can give. The work waits for them."
        tools.append({"name": ASK, "description": about, "input_schema": _takes("question", "One question")})
    return tools


def _takes(name: str, description: str) -> dict[str, object]:
    properties = {name: {"type": "string", "description": description}}
    return {"type": "object", "properties": properties, "required": [name]}


async def _request(chat: loop.Conversation, state: SwarmState) -> None:
    before = chat.leg.tokens
    try:
        reply = await loop.ask(chat)
    finally:
        state.tokens += chat.leg.tokens - before
    blocks = [block.to_dict(exclude_none=True) for block in reply.content]
    state.messages[-1] = {"role": "assistant", "content": blocks}  # the same, as plain data


def _last_reply(messages: list[Any]) -> tuple[list[Any] | None, list[Any]]:
    """The blocks of the model's last reply, and the results that its calls have had so far."""
    if messages[-1]["role"] == "assistant":
        return messages[-1]["content"], []
    return (messages[-2]["content"], messages[-1]["content"]) if len(messages) > 1 else (None, [])


def _ending(member: Agent, calls: list[ToolUseBlock]) -> ToolUseBlock | None:
    """The call that ends the turn: swarm_done if it is there, or else the first transfer."""
    done = [call for call in calls if call.name == DONE and member.can_finish]
    return next(iter(done + [call for call in calls if call.name.startswith(TRANSFER)]), None)


def _turn(member: Agent, reply: list[Any], ending: ToolUseBlock | None) -> Turn:
    text = "".join(block["text"] for block in reply if block["type"] == "text").strip()
    if ending is None:
        return Turn(member.name, text)
    if ending.name == DONE:
        return Turn(member.name, _argument(ending, "result") or text, finished=True)
    output = "\n\n".join(dict.fromkeys(filter(None, (text, _argument(ending, "message")))))
    return Turn(member.name, output, handoff_to=ending.name.removeprefix(TRANSFER))


def _answer_to(call: ToolUseBlock, state: SwarmState) -> Envelope | None:
    question = _argument(call, "question")
    if not question:
        return failure("bad_arguments", f"{ASK} takes a question, as text.")
    if answer := dict(state.answers).get(question):
        return {"ok": True, "data": {"answer": answer}}
    state.question = question
    return None


def _argument(call: ToolUseBlock, name: str) -> str:
    value = call.input.get(name)
    return value.strip() if isinstance(value, str) else ""
