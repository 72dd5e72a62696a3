"""Async, streamed and recursive, on a client that is made at import."""

import asyncio

import anthropic
from skeleton import MAX_TURNS, MODEL, SYSTEM, TOOLS, run_tool

CLIENT = anthropic.AsyncAnthropic()
LOOP = asyncio.new_event_loop()


def result(call):
    block = {"type": "tool_result", "tool_use_id": call.id}
    try:
        return block | {"content": [{"type": "text", "text": run_tool(call.name, call.input)}]}
    except Exception as error:
        return block | {"content": f"That failed: {error!r}", "is_error": True}


async def go_on(history):
    if len(history) > 2 * MAX_TURNS:
        raise RuntimeError
    async with CLIENT.messages.stream(
        model=MODEL, max_tokens=500, system=SYSTEM, tools=TOOLS, messages=history
    ) as stream:
        reply = await stream.get_final_message()
    if reply.stop_reason != "tool_use":
        return reply.content[0].text
    answers = [result(block) for block in reversed(reply.content) if block.type == "tool_use"]
    return await go_on(
        [*history, {"role": "assistant", "content": reply.content}, {"role": "user", "content": answers}]
    )


def ask(question):
    return LOOP.run_until_complete(go_on([{"role": "user", "content": f"Please help: {question}"}]))
