"""Supper, part 12: Supper as another agent's tool.

`python workshop/server.py --serve` speaks MCP on standard input and output, for any client to start.
"""

import asyncio
import sys
from typing import Any

from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from supper.agent import COOK, run_agent, sdk_tool

TOOLS = ("read_fridge", "read_diners", "find_recipes")


def build_server(budget_usd: float) -> MCPServer:
    """A server with one tool, plan_supper, which has a description and one argument, `question`.

    - A call puts the question to an SDK agent that has TOOLS and no others. You may use run_agent(system,
      prompt, tools), which gives an Answer with `text`, `cost_usd` and `error`.
    - The result's text is JSON: {"answer": its last words, "cost_usd": …, "budget_left_usd": …}.
    - All the calls to this server spend from the one budget. The call that empties it may overdraw it.
    - If the agent fails, the result is an error. What it spent still counts.
    - Once nothing is left, a call starts no agent. Its result is an error with the word "budget" in it.
      Raise ToolError for that: MCP hides the message of any other exception from the caller.
    - Calls that arrive together take turns, so that they cannot all spend the last cent.
    """
    # <yours>
    server = MCPServer("supper", log_level="WARNING")
    turn = asyncio.Lock()
    left = budget_usd

    @server.tool()
    async def plan_supper(question: str) -> dict[str, Any]:
        """Ask what to cook, given the fridge and the guests. Each call runs an agent, and costs money."""
        nonlocal left
        async with turn:
            if left <= 0:
                raise ToolError("The budget is spent. Only whoever starts the server can raise it.")
            answer = await run_agent(COOK, question, [sdk_tool(name) for name in TOOLS])
            left -= answer.cost_usd
            if answer.error:
                raise ToolError(f"The agent failed, after spending ${answer.cost_usd:.4f}: {answer.error}")
            return {"answer": answer.text, "cost_usd": answer.cost_usd, "budget_left_usd": left}

    return server
    # </yours>


async def try_it() -> None:
    async with Client(build_server(budget_usd=0.001)) as client:
        for question in ('What can I cook with "leeks"?', "And tomorrow?"):
            result = await client.call_tool("plan_supper", {"question": question})
            print(*(block.text for block in result.content if block.type == "text"), end="\n\n")


if __name__ == "__main__":
    if "--serve" in sys.argv:
        build_server(budget_usd=0.25).run()
    else:
        asyncio.run(try_it())
