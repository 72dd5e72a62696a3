"""A client in place of query(), the decorator, and another name for the server."""

import json

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, create_sdk_mcp_server, tool
from skeleton import LARGE, Answer
from supper.tools import describe, dispatch


def sdk_tool(name):
    @tool(*describe(name).values())
    async def wrapped(args):
        got = dispatch(name, args)
        result = {"content": [{"type": "text", "text": json.dumps(got, indent=2)}]}
        return result if got["ok"] else result | {"is_error": True}

    return wrapped


async def run_agent(system, prompt, tools=(), model=LARGE, max_turns=6):
    setup = ClaudeAgentOptions(
        system_prompt=f"{system}\nBe brief.", model=model, tools=[], max_turns=max_turns
    )
    if tools:
        setup.mcp_servers, setup.allowed_tools = {"k": create_sdk_mcp_server("k", tools=tools)}, ["mcp__k"]
    async with ClaudeSDKClient(setup) as client:
        await client.query(prompt)
        *_, last = [message async for message in client.receive_response()]
    spent = sum(used["costUSD"] for used in (last.model_usage or {}).values())
    return Answer(last.result or "", spent, "It stopped early." if last.is_error else None)
