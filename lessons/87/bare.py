"""A tool over a real file. Code tidies what the file holds, and a missing file is a result, not a crash."""

import asyncio
import csv
import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import claude_agent_sdk as sdk

BARE = sdk.ClaudeAgentOptions(tools=[], setting_sources=[], strict_mcp_config=True, verbatim_prompts=True)


async def ask(path: Path) -> None:
    @sdk.tool("read_bookings", "Read the traveller's bookings.", {})  # we choose the file, not the model
    async def read_bookings(args: dict[str, Any]) -> dict[str, Any]:
        try:
            rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines(), restval=""))
        except OSError as error:
            problem = f"Cannot read {path.name}: {error.strerror}. Do not guess at what it holds."
            return {"content": [{"type": "text", "text": problem}], "is_error": True}
        dated = [{"what": row["What"].strip(), "date": row["Date"]} for row in rows if row["Date"]]
        data = {"bookings": dated, "left_out_for_no_date": len(rows) - len(dated)}  # say what is missing
        return {"content": [{"type": "text", "text": json.dumps(data)}]}

    server = sdk.create_sdk_mcp_server("trip", tools=[read_bookings])
    options = replace(BARE, model="claude-haiku-5-5", max_turns=5, mcp_servers={"trip": server})
    options.allowed_tools = ["mcp__trip__read_bookings"]
    async for message in sdk.query(prompt="What have I booked?", options=options):
        if isinstance(message, sdk.ResultMessage):
            print(message.result, end="\n\n")


with TemporaryDirectory() as folder:
    bookings = Path(folder, "bookings.csv")
    asyncio.run(ask(bookings))  # there is no such file yet
    # As a spreadsheet saves it: a byte order mark, a quoted comma, stray spaces and a short row.
    bookings.write_text('What,Date\n"Hotel Sol, Lisbon ",2026-05-03\nTram tour\n', "utf-8-sig")
    asyncio.run(ask(bookings))
