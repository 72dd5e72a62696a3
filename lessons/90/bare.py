"""Code splits the work into shards. Each gets a fresh agent and one request, and two run at a time."""

import asyncio
import json
from dataclasses import replace

import claude_agent_sdk as sdk

BARE = sdk.ClaudeAgentOptions(tools=[], setting_sources=[], strict_mcp_config=True, verbatim_prompts=True)
REVIEWS = [{"id": f"r{n}", "text": "A broken lamp." if n % 25 == 0 else "A good stay."} for n in range(1, 81)]
SHARD_SIZE, AT_ONCE = 20, 2

VERDICT = {"id": {"type": "string"}, "kind": {"enum": ["broken", "other"]}}
ROWS = {"type": "array", "items": {"type": "object", "properties": VERDICT, "required": ["id", "kind"]}}
SCHEMA = {"type": "object", "properties": {"reviews": ROWS}, "required": ["reviews"]}
OPTIONS = replace(BARE, model="claude-haiku-5-5", system_prompt="Label each hotel review.", max_turns=3)
OPTIONS.output_format = {"type": "json_schema", "schema": SCHEMA}


async def label(shard: list[dict[str, str]], slots: asyncio.Semaphore) -> tuple[dict[str, str], float]:
    async with slots:  # each agent is a process, so bound how many there are
        async for message in sdk.query(prompt="\n".join(map(json.dumps, shard)), options=OPTIONS):
            if isinstance(message, sdk.ResultMessage):
                result = message
    sent = {review["id"] for review in shard}  # the schema checks an id's type, not that we sent it
    kinds = {row["id"]: row["kind"] for row in result.structured_output["reviews"] if row["id"] in sent}
    return kinds, result.total_cost_usd or 0


async def main() -> None:
    slots = asyncio.Semaphore(AT_ONCE)
    shards = [REVIEWS[start : start + SHARD_SIZE] for start in range(0, len(REVIEWS), SHARD_SIZE)]
    table: dict[str, str] = {}
    for number, (kinds, cost) in enumerate(await asyncio.gather(*(label(s, slots) for s in shards)), 1):
        print(f"shard {number}: {len(kinds)} verdicts, ${cost:.6f}")  # the last costs what the first does
        table |= kinds
    print(f"Judged {len(table)} of {len(REVIEWS)}. Broken:", [id for id in table if table[id] == "broken"])


asyncio.run(main())
