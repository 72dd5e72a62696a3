"""Supper, part 6: a person in front of every write."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from claude_agent_sdk import (
    ClaudeAgentOptions,
    PermissionResultAllow,
    PermissionResultDeny,
    ResultMessage,
    SdkMcpTool,
    create_sdk_mcp_server,
    query,
    tool,
)
from supper import store
from supper.agent import LARGE, sdk_tool

SYSTEM = "You plan supper. Read what you need, and add what is lacking to the shopping list."
MAX_TURNS = 8

Tools = Sequence[SdkMcpTool[Any]]
Approve = Callable[[str, dict[str, Any]], Awaitable[bool]]


async def run_gated(prompt: str, reads: Tools, writes: Tools, approve: Approve) -> str:
    """Run an agent that has these tools and no others, for at most MAX_TURNS. Return its last words.

    - A read runs without asking.
    - Before each write, `await approve(name, args)`, with the tool's own name, such as "add_item".
    - After a yes the write runs, once. After a no it does not run, and the agent carries on: the result
      that the model gets holds the word "declined".
    - If approve() raises, nobody has said yes, so that is a no.
    - No means no. If the model repeats a declined call, decline it without asking again.

    The SDK warns that the read tools skip the callback. They are meant to, so expect that warning.
    """
    # <yours>
    free = {f"mcp__supper__{read.name}" for read in reads}
    declined = []

    async def said_yes(name: str, args: dict[str, Any]) -> bool:
        try:
            return (name, args) not in declined and await approve(name, args)
        except Exception:
            return False

    async def gate(
        tool: str, args: dict[str, Any], _: object
    ) -> PermissionResultAllow | PermissionResultDeny:
        name = tool.removeprefix("mcp__supper__")
        if tool in free or await said_yes(name, args):
            return PermissionResultAllow()
        declined.append((name, args))
        return PermissionResultDeny(message="The user declined this. Do not try it again.")

    options = ClaudeAgentOptions(
        model=LARGE,
        system_prompt=SYSTEM,
        max_turns=MAX_TURNS,
        tools=[],
        setting_sources=[],
        strict_mcp_config=True,
        verbatim_prompts=True,
        mcp_servers={"supper": create_sdk_mcp_server("supper", tools=[*reads, *writes])},
        can_use_tool=gate,  # with no `allowed_tools`, every call comes here
    )
    results = [
        each async for each in query(prompt=prompt, options=options) if isinstance(each, ResultMessage)
    ]
    return results[-1].result or ""
    # </yours>


@tool("add_item", "Add an item to the shopping list.", {"item": str, "grams": int, "recipe": str})
async def add_item(args: dict[str, Any]) -> dict[str, Any]:
    new = store.add_item(store.LIST, args["item"], args["grams"], args["recipe"])
    return {"content": [{"type": "text", "text": "Added." if new else "That was added before."}]}


async def ask_me(name: str, args: dict[str, Any]) -> bool:
    return (await asyncio.to_thread(input, f"{name} {args}? [y/N] ")).strip().lower() == "y"


if __name__ == "__main__":
    request = 'Read the fridge, then add the item "cream", 150 grams, for the recipe "Leek and potato soup".'
    print(asyncio.run(run_gated(request, [sdk_tool("read_fridge")], [add_item], ask_me)))
    print("\nTo buy:", store.shopping_list(store.LIST))
