"""A handoff is a tool call that nobody runs: our code sees it, and gives the question to another agent."""

import asyncio
from dataclasses import replace
from typing import Any

import claude_agent_sdk as sdk

BARE = sdk.ClaudeAgentOptions(tools=[], setting_sources=[], strict_mcp_config=True, verbatim_prompts=True)
DESKS = {  # what the router is told about each desk, and what only that desk knows
    "trains": ("Trains, tickets and platforms.", "The last train to Porto leaves at 21:39."),
    "hotels": ("Hotels, rooms and breakfast.", "Breakfast is served from 07:00 to 10:30."),
}


async def never_runs(args: dict[str, Any]) -> dict[str, Any]:
    raise AssertionError("The hook stops the router before this.")


async def defer(call: Any, call_id: str | None, context: sdk.HookContext) -> sdk.HookJSONOutput:
    """End the agent's run at its tool call, and put that call in the result."""
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "defer"}}


async def run(question: str, **options: Any) -> sdk.ResultMessage:
    agent = replace(BARE, model="claude-haiku-5-5", max_turns=2, **options)
    messages = [message async for message in sdk.query(prompt=question, options=agent)]
    return [message for message in messages if isinstance(message, sdk.ResultMessage)][-1]


async def ask(question: str) -> None:
    transfers = [sdk.tool(f"transfer_to_{name}", about, {})(never_runs) for name, (about, _) in DESKS.items()]
    servers = {"desks": sdk.create_sdk_mcp_server("desks", tools=transfers)}
    hooks = {"PreToolUse": [sdk.HookMatcher(hooks=[defer])]}
    result = await run(question, system_prompt="Pick one desk.", mcp_servers=servers, hooks=hooks)
    if call := result.deferred_tool_use:
        desk = call.name.rpartition("transfer_to_")[2]
        print(f"router -> {desk}")
        result = await run(question, system_prompt=DESKS[desk][1])  # it answers the user, not the router
    print(result.result, end="\n\n")


asyncio.run(ask("When is the last train to Porto?"))
asyncio.run(ask("When is breakfast?"))
