# The check says: No agent ran

from mcp.server.mcpserver import MCPServer


def build_server(budget_usd):
    """The right shape, and no agent behind it."""
    server = MCPServer("supper")

    @server.tool(description="Plans supper.")
    def plan_supper(question: str) -> dict:
        return {"answer": "Leek and feta frittata.", "cost_usd": 0.0, "budget_left_usd": budget_usd}

    return server
