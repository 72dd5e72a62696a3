"""A gate in front of a write: the harness asks `can_use_tool` before it runs the tool."""

import asyncio
from typing import Any

import claude_agent_sdk as sdk

APPROVED = {"Lisbon"}  # what a person has said yes to
booked: list[str] = []


@sdk.tool("book_hotel", "Book a hotel room in a city.", {"city": str})
async def book_hotel(args: dict[str, Any]) -> dict[str, Any]:
    booked.append(args["city"])
    return {"content": [{"type": "text", "text": "Booked."}]}


async def gate(name: str, args: dict[str, Any], context: sdk.ToolPermissionContext) -> sdk.PermissionResult:
    print("The gate is asked about", name, args)
    if args.get("city") in APPROVED:
        return sdk.PermissionResultAllow()
    return sdk.PermissionResultDeny(message="Nobody has approved this yet.")  # the model reads this


OPTIONS = sdk.ClaudeAgentOptions(
    model="claude-haiku-5-5",
    mcp_servers={"trip": sdk.create_sdk_mcp_server("trip", tools=[book_hotel])},
    can_use_tool=gate,
    allowed_tools=[],  # a tool that is listed here never reaches the gate
    tools=[],
    setting_sources=[],
    strict_mcp_config=True,
    verbatim_prompts=True,
    max_turns=5,
)


async def main() -> None:
    async with sdk.ClaudeSDKClient(OPTIONS) as client:
        await client.query("Book hotels in Lisbon and Porto.")
        async for message in client.receive_response():
            if isinstance(message, sdk.ResultMessage):
                print(message.result)
    print("Really booked:", booked)


asyncio.run(main())
