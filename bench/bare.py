"""The four legs of `orch` on the SDK alone: no checks, no store, no table. The yardstick for overhead.py.

It is handed the prompts, the tools' results and a running endpoint, so it pays for none of them.
"""

import asyncio
import json
import sys
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, ResultMessage, create_sdk_mcp_server, query, tool

PLAN = json.load(sys.stdin)


async def leg(model: str, system: str, prompt: str, **more: Any) -> str:
    options = ClaudeAgentOptions(
        model=model, system_prompt=system, tools=[], setting_sources=[], verbatim_prompts=True, **more
    )
    messages = [message async for message in query(prompt=prompt, options=options)]
    return next(message.result or "" for message in messages if isinstance(message, ResultMessage))


async def specialist(plan: dict[str, Any]) -> str:
    @tool(plan["tool"], plan["description"], plan["schema"])
    async def read(args: dict[str, Any]) -> dict[str, Any]:
        return {"content": [{"type": "text", "text": plan["result"]}]}

    server = {"dayflow": create_sdk_mcp_server("dayflow", tools=[read])}
    allowed = [f"mcp__dayflow__{plan['tool']}"]
    return await leg(
        PLAN["small"], plan["system"], plan["request"], mcp_servers=server, allowed_tools=allowed
    )


async def main() -> None:
    reports = await asyncio.gather(*map(specialist, PLAN["specialists"]))
    print(await leg(PLAN["large"], PLAN["synthesiser"], "\n\n".join(reports), max_turns=1))


asyncio.run(main())
