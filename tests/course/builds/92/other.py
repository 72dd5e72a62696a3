"""A class with a ledger, and results that are made by hand."""

import json

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent
from skeleton import TOOLS
from supper.agent import SMALL, run_agent, sdk_tool


class Till:
    def __init__(self, budget):
        self.entries, self.door = [budget], anyio.Semaphore(1)

    async def serve(self, question: str) -> CallToolResult:
        text, failed = "Over BUDGET.", True
        async with self.door:
            if sum(self.entries) > 0:
                got = await run_agent("Cook.", f"{question}?", list(map(sdk_tool, TOOLS)), SMALL)
                self.entries.append(-got.cost_usd)
                money = {"budget_left_usd": round(sum(self.entries), 6), "cost_usd": round(got.cost_usd, 6)}
                text, failed = json.dumps(money | {"answer": got.text}), bool(got.error)
        return CallToolResult(content=[TextContent(type="text", text=text)], is_error=failed)


def build_server(budget_usd):
    server = MCPServer("mine")
    server.add_tool(Till(budget_usd).serve, name="plan_supper", description="Supper, planned.")
    return server
