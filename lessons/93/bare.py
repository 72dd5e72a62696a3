"""One question, put to one agent and then through a subagent. The difference is what delegation costs."""

import asyncio
from dataclasses import replace
from typing import Any

import claude_agent_sdk as sdk

BARE = sdk.ClaudeAgentOptions(tools=[], setting_sources=[], strict_mcp_config=True, verbatim_prompts=True)
TOOL = "mcp__trip__get_weather"
PROMPT_TOKENS = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens")


@sdk.tool("get_weather", "Get today's weather in a city.", {"city": str})
async def get_weather(args: dict[str, Any]) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": "14 degrees and light rain"}]}


async def measure(name: str, **design: Any) -> None:
    options = replace(BARE, model="claude-haiku-5-5", allowed_tools=[TOOL], max_turns=5, **design)
    options.mcp_servers = {"trip": sdk.create_sdk_mcp_server("trip", tools=[get_weather])}
    # Ours is the only kind of subagent on offer, and its parent waits for it.
    options.env = {
        "CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS": "1",
        "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
        "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",  # or a subagent is sent this folder's git status
    }
    async for message in sdk.query(prompt="Do I need a coat in Lisbon?", options=options):
        if isinstance(message, sdk.ResultMessage):
            # `usage` counts the parent alone. `model_usage` counts its subagents too.
            tokens = sum(use[kind] for use in (message.model_usage or {}).values() for kind in PROMPT_TOKENS)
            found = "light rain" in (message.result or "")
            print(
                f"{name:10} {tokens:6,} prompt tokens  ${message.total_cost_usd:.6f}  found the rain: {found}"
            )


async def main() -> None:
    duty = "You report on the weather."
    await measure("one agent", system_prompt=duty)
    forecaster = sdk.AgentDefinition(description="Knows the weather.", prompt=duty, tools=[TOOL])
    await measure(
        "subagent", system_prompt="Ask the forecaster.", tools=["Agent"], agents={"forecaster": forecaster}
    )


asyncio.run(main())
