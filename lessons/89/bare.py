"""Score two prompts against labels. The answer is typed, so scoring it is set arithmetic."""

import asyncio
from dataclasses import replace

import claude_agent_sdk as sdk

BARE = sdk.ClaudeAgentOptions(tools=[], setting_sources=[], strict_mcp_config=True, verbatim_prompts=True)
REVIEWS = """\
r1: I have a complaint about the noise.
r2: The shower was broken all week.
r3: What a view from the roof!
r4: Our sheets were dirty.
r5: We waited an hour for the key.
r6: Not one dirty corner anywhere."""
COMPLAINTS = {"r1", "r2", "r4", "r5"}  # the labels, which the model never sees

VERDICT = {"id": {"type": "string"}, "kind": {"enum": ["complaint", "other"]}}
ROWS = {"type": "array", "items": {"type": "object", "properties": VERDICT, "required": ["id", "kind"]}}
SCHEMA = {"type": "object", "properties": {"reviews": ROWS}, "required": ["reviews"]}


async def score(name: str, system: str) -> None:
    options = replace(BARE, model="claude-haiku-5-5", system_prompt=system, max_turns=3)
    options.output_format = {"type": "json_schema", "schema": SCHEMA}
    async for message in sdk.query(prompt=REVIEWS, options=options):
        if isinstance(message, sdk.ResultMessage):
            found = {row["id"] for row in message.structured_output["reviews"] if row["kind"] == "complaint"}
    right = found & COMPLAINTS
    print(f"{name}: recall {len(right)}/{len(COMPLAINTS)}, precision {len(right)}/{len(found)}")
    print(f"  missed {sorted(COMPLAINTS - found)}, wrongly flagged {sorted(found - COMPLAINTS)}")


async def main() -> None:
    await score("short prompt", "Label each hotel review.")
    await score("fuller prompt", "Label each hotel review. A complaint says that a thing is broken or dirty.")


asyncio.run(main())
