"""Fan out to specialists that run at once, and fan in to one answer. One specialist runs out of turns."""

import asyncio
from dataclasses import replace
from typing import Any

import claude_agent_sdk as sdk

BARE = sdk.ClaudeAgentOptions(tools=[], setting_sources=[], strict_mcp_config=True, verbatim_prompts=True)
FACTS = {"weather": "14 degrees, light rain", "trains": "the 08:12 is on time", "hotels": "two rooms left"}


async def specialist(topic: str, max_turns: int) -> str:
    @sdk.tool(f"get_{topic}", f"Look up the {topic} for a city.", {"city": str})
    async def look_up(args: dict[str, Any]) -> dict[str, Any]:
        return {"content": [{"type": "text", "text": FACTS[topic]}]}

    server = sdk.create_sdk_mcp_server("trip", tools=[look_up])  # each specialist sees only its own tool
    options = replace(BARE, model="claude-haiku-5-5", max_turns=max_turns, mcp_servers={"trip": server})
    options.allowed_tools = [f"mcp__trip__get_{topic}"]
    try:
        async for message in sdk.query(prompt=f"Report on the {topic} in Lisbon.", options=options):
            if isinstance(message, sdk.ResultMessage):
                result = message  # an error result is yielded like any other...
    except sdk.ResultError as error:  # ...and then raised. Uncaught, it would end the whole fan-out.
        print(f"{topic} yielded {result.subtype}, then raised {type(error).__name__}.")
        print(f"It failed, and still cost ${result.total_cost_usd:.6f}.\n")
        return f"{topic.upper()}_UNAVAILABLE"
    return result.result or ""


async def main() -> None:
    # A tool call and an answer take two turns, so one turn is too few.
    reports = await asyncio.gather(specialist("weather", 3), specialist("trains", 3), specialist("hotels", 1))
    synthesiser = replace(BARE, model="claude-sonnet-5-5", system_prompt="You plan a trip from reports.")
    async for message in sdk.query(prompt="\n\n".join(reports), options=synthesiser):  # the fan-in: no tools
        if isinstance(message, sdk.ResultMessage):
            print(message.result)


asyncio.run(main())
