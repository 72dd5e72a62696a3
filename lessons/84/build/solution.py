"""Supper, part 4: one agent on the Claude Agent SDK."""

import asyncio
import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKError,
    ResultMessage,
    SdkMcpTool,
    create_sdk_mcp_server,
    query,
)
from supper.tools import describe, dispatch

LARGE = "claude-sonnet-5-5"
SMALL = "claude-haiku-5-5"
COOK = "You help a household decide what to cook. Look before you answer, and use up what will not keep."


@dataclass(frozen=True)
class Answer:
    text: str  # the agent's last words, if it finished
    cost_usd: float  # the SDK's figure for the whole run, whether it finished or not
    error: str | None = None  # why it did not finish, in any words


def sdk_tool(name: str) -> SdkMcpTool[Any]:
    """One of part 2's tools, for the SDK, with the name, description and schema that describe(name) gives.

    A call's result is dispatch()'s envelope as JSON text, with `is_error` set if the envelope is a failure.
    """
    # <yours>

    async def handle(args: dict[str, Any]) -> dict[str, Any]:
        envelope = dispatch(name, args)
        return {"content": [{"type": "text", "text": json.dumps(envelope)}], "is_error": not envelope["ok"]}

    about = describe(name)
    return SdkMcpTool(name, about["description"], about["input_schema"], handle)
    # </yours>


async def run_agent(
    system: str, prompt: str, tools: Sequence[SdkMcpTool[Any]] = (), model: str = LARGE, max_turns: int = 6
) -> Answer:
    """Run one agent on the SDK, with this system prompt, prompt, model and turn limit.

    - The model is offered these tools, whatever they are, and none of the harness's own. They run unasked.
    - If the agent runs out of turns or the API fails, do not raise. Return an Answer with `error` set.
      ClaudeSDKError is the base class of ResultError and of the SDK's other errors.
    - Later parts reuse this, so take away the rest of what the lesson's bare file does. Part 8 shows why.
    """
    # <yours>
    options = ClaudeAgentOptions(
        model=model,
        system_prompt=system,
        max_turns=max_turns,
        tools=[],
        setting_sources=[],
        strict_mcp_config=True,
        verbatim_prompts=True,
        mcp_servers={"supper": create_sdk_mcp_server("supper", tools=list(tools))},
        allowed_tools=[f"mcp__supper__{tool.name}" for tool in tools],
    )
    text, cost = "", 0.0
    try:
        async for message in query(prompt=prompt, options=options):
            if isinstance(message, ResultMessage):
                text, cost = message.result or "", message.total_cost_usd or 0.0
    except ClaudeSDKError as error:  # an error result is yielded first, so its cost is in hand
        return Answer("", cost, str(error))
    return Answer(text, cost)
    # </yours>


if __name__ == "__main__":
    question = " ".join(sys.argv[1:]) or 'What can I cook tonight with "leeks"?'
    answer = asyncio.run(run_agent(COOK, question, [sdk_tool("read_fridge"), sdk_tool("find_recipes")]))
    print(answer.error or answer.text, f"${answer.cost_usd:.4f}", sep="\n\n")
