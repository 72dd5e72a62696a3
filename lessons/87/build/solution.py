"""Supper, part 7: settle a messy file in code, before a model sees it."""

import asyncio
import csv
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Item:
    name: str
    grams: int | None
    use_by: date | None


@dataclass(frozen=True)
class Pantry:
    items: list[Item] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


# <yours>
ISO, DAY_FIRST, MONTH_FIRST = "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"


def readings(cell: str) -> dict[str, date]:
    """Each day that a cell could mean, by its format."""
    found = {}
    for form in (ISO, DAY_FIRST, MONTH_FIRST):
        with suppress(ValueError):
            found[form] = datetime.strptime(cell, form).date()
    return found


def grams_in(cell: str) -> int | None:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) *(k?)g", cell.lower())
    return round(float(found[1]) * (1000 if found[2] else 1)) if found else None


# </yours>


def read_pantry(path: Path) -> Pantry:
    """Read a CSV file in UTF-8, which may begin with a byte order mark. Ignore the spaces around any cell.

    - Its headings include Item, Amount and Use by, in any order and case. If one is missing, raise a
      ValueError that names it.
    - Each row that names an item becomes an Item, in the file's order. Skip the other rows.
    - An amount is a number and then g or kg, in any case, as in "250g" or "1.5 KG". Round to whole grams.
    - A date is like 2026-03-25, 25/03/2026 or 03/25/2026. For one that could mean two days, such as
      04/03/2026, use the order that the column's other dates prove. If they prove neither or both, it
      cannot be read.
    - An empty cell gives None. So does a cell that cannot be read, which also adds one line to `problems`,
      with the item's name in it.
    """
    # <yours>
    with path.open(encoding="utf-8-sig", newline="") as file:
        table = csv.DictReader(file, restval="")
        table.fieldnames = [heading.strip().lower() for heading in table.fieldnames or []]
        needed = ("item", "amount", "use by")
        if missing := [heading for heading in needed if heading not in table.fieldnames]:
            raise ValueError(f"{path.name} has no column called {missing[0]!r}.")
        rows = [[row[heading].strip() for heading in needed] for row in table if row["item"].strip()]

    column = [readings(when) for _, _, when in rows]
    proven = {form for found in column if len(found) == 1 for form in found} - {ISO}
    order = proven.pop() if len(proven) == 1 else ""

    pantry = Pantry()
    for (name, amount, when), found in zip(rows, column, strict=True):
        days = set(found.values())
        item = Item(name, grams_in(amount), days.pop() if len(days) == 1 else found.get(order))
        pantry.items.append(item)
        for cell, value in ((amount, item.grams), (when, item.use_by)):
            if cell and value is None:
                pantry.problems.append(f"{name}: cannot tell what {cell!r} means.")
    return pantry
    # </yours>


async def main(path: Path) -> None:
    from claude_agent_sdk import tool
    from supper.agent import COOK, run_agent

    pantry = read_pantry(path)
    lines = [f"{item.name}: {item.grams or '?'} g, use by {item.use_by or '?'}" for item in pantry.items]
    text = "\n".join(lines + pantry.problems)
    print(text, end="\n\n")

    @tool("read_pantry", "What is in the pantry, and what could not be read.", {})
    async def read(args: dict[str, Any]) -> dict[str, Any]:
        return {"content": [{"type": "text", "text": text}]}

    answer = await run_agent(COOK, "What should I use first?", [read])
    print(answer.error or answer.text)


if __name__ == "__main__":
    asyncio.run(main(Path(__file__).resolve().with_name("pantry.csv")))
