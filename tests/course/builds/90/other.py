"""Workers on one queue, prose for a prompt, the recipe itself for a key, and the harness's own retries."""

import asyncio

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient
from skeleton import AT_ONCE, SCHEMA, SHARD_SIZE, TRIES


async def label_all(recipes, table):
    queue = [(recipe, 1) for recipe in recipes if repr(recipe) not in table]
    shape, retry = {"type": "json_schema", "schema": SCHEMA}, {"CLAUDE_CODE_MAX_RETRIES": "1"}

    async def worker():
        while batch := queue[:SHARD_SIZE]:
            del queue[:SHARD_SIZE]
            async with ClaudeSDKClient(
                ClaudeAgentOptions(tools=[], output_format=shape, env=retry)
            ) as client:
                await client.query("; ".join(f"{r['id']} has {' and '.join(r['grams'])}" for r, _ in batch))
                output = [each async for each in client.receive_response()][-1].structured_output
            for recipe, tries in batch:
                found = [row for row in (output or {}).get("labels", []) if row["id"] == recipe["id"]]
                if found:
                    table[repr(recipe)] = found[0]["vegetarian"]
                elif tries < TRIES:
                    queue.append((recipe, tries + 1))

    await asyncio.gather(*(worker() for _ in range(AT_ONCE)))
    return {recipe["id"]: table[repr(recipe)] for recipe in recipes if repr(recipe) in table}
