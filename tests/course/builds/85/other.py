"""A TaskGroup of clients, with no help from lesson 84, and the reports as JSON."""

import asyncio
import json

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, create_sdk_mcp_server
from skeleton import LARGE, MAX_TURNS, SMALL, Outcome


async def last_message(prompt, **settings):
    async with ClaudeSDKClient(ClaudeAgentOptions(tools=[], max_turns=MAX_TURNS, **settings)) as client:
        await client.query(prompt)
        return [message async for message in client.receive_response()][-1]


async def fan_out(question, specialists, chef, schema):
    tasks = {}
    async with asyncio.TaskGroup() as group:
        for each in reversed(specialists):
            own = {
                "mcp_servers": {"s": create_sdk_mcp_server("s", tools=each.tools)},
                "allowed_tools": ["mcp__s"],
            }
            tasks[each.name] = group.create_task(
                last_message(f"Q: {question}", model=SMALL, system_prompt=each.system, **own)
            )
    results = {name: task.result() for name, task in tasks.items()}
    reports = {name: result.result for name, result in results.items() if not result.is_error}
    lost, spent = [name for name in results if name not in reports], [*results.values()]
    if reports:
        prompt = json.dumps({"asked": question, "heard": reports, "silent": lost})
        shape = {"type": "json_schema", "schema": schema}
        spent.append(await last_message(prompt, model=LARGE, system_prompt=chef, output_format=shape))
    return Outcome(spent[-1].structured_output, lost, sum(result.total_cost_usd for result in spent))
