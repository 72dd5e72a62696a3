"""Supper, part 10: a cookbook of any length, one shard at a time, through a table."""

import asyncio
import hashlib
import json
import shelve
from collections.abc import MutableMapping
from contextlib import suppress
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKError, ResultMessage, query
from supper import kitchen
from supper.agent import SMALL

SHARD_SIZE = 20
AT_ONCE = 2
TRIES = 2  # for one recipe, in one call of label_all()
SYSTEM = "Each line is a recipe. Give one label for each: its id, and whether it is vegetarian."
LABEL = {
    "type": "object",
    "properties": {"id": {"type": "string"}, "vegetarian": {"type": "boolean"}},
    "required": ["id", "vegetarian"],
}
SCHEMA = {
    "type": "object",
    "properties": {"labels": {"type": "array", "items": LABEL}},
    "required": ["labels"],
}


# <yours>
def key(recipe: dict[str, object]) -> str:
    return hashlib.sha256((SYSTEM + json.dumps(recipe, sort_keys=True)).encode()).hexdigest()


async def ask(shard: kitchen.Rows) -> dict[str, bool]:
    options = ClaudeAgentOptions(
        model=SMALL,
        system_prompt=SYSTEM,
        max_turns=2,
        tools=[],
        setting_sources=[],
        strict_mcp_config=True,
        verbatim_prompts=True,
        output_format={"type": "json_schema", "schema": SCHEMA},
    )
    labels = []
    with suppress(ClaudeSDKError):
        async for message in query(prompt="\n".join(map(json.dumps, shard)), options=options):
            if isinstance(message, ResultMessage) and message.structured_output:
                labels = message.structured_output["labels"]
    return {label["id"]: label["vegetarian"] for label in labels}


# </yours>


async def label_all(recipes: kitchen.Rows, table: MutableMapping[str, bool]) -> dict[str, bool]:
    """Return {id: vegetarian} for each of these recipes that has a label, from this call or an earlier one.

    - Split the work into shards of SHARD_SIZE recipes, and the remainder. Each shard is one SDK agent with
      no tools and SCHEMA as its output format. Its prompt holds its recipes, with their ids and ingredients.
    - Run AT_ONCE agents at the same time, and never more.
    - Keep a label only if its recipe was in that shard. A shard that fails costs the others nothing.
    - Send a recipe that got no label again, until it has been sent TRIES times. Then leave it out.
    - `table` outlasts the call, and its keys are up to you. Never send a recipe that it has a label for,
      unless that recipe has changed since.
    """
    # <yours>
    places = asyncio.Semaphore(AT_ONCE)

    async def label(shard: kitchen.Rows) -> None:
        async with places:
            said = await ask(shard)
        table.update({key(recipe): said[recipe["id"]] for recipe in shard if recipe["id"] in said})

    for _ in range(TRIES):
        left = [recipe for recipe in recipes if key(recipe) not in table]
        await asyncio.gather(*(label(left[at : at + SHARD_SIZE]) for at in range(0, len(left), SHARD_SIZE)))
    return {recipe["id"]: table[key(recipe)] for recipe in recipes if key(recipe) in table}
    # </yours>


if __name__ == "__main__":  # run it twice. Offline, the labels have the right shape and mean nothing.
    cookbook = [recipe | {"id": f"r{number}"} for number, recipe in enumerate(kitchen.recipes() * 9, 1)]
    with shelve.open(str(Path(__file__).resolve().with_name("labels"))) as table:
        before = len(table)
        labels = asyncio.run(label_all(cookbook, table))
        print(f"{len(labels)} of {len(cookbook)} recipes have a label, {len(table) - before} of them new.")
