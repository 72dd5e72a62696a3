"""todo.txt: one task a line, as in `(A) 2026-03-04 Renew passport +travel due:2026-03-10`."""

import re

from dayflow.sources.records import Loaded
from dayflow.sources.tasklists.items import Item

START = re.compile(r"(?P<done>x(?: |$))?(?:\((?P<priority>[A-Z])\) )?(?:\d{4}-\d\d-\d\d )?")
# Only these keys are taken out of a title. Any other colon is text: 11:45, https://…
KEYS = re.compile(
    r"(?<!\S)(?:due:(?: (?=\d{4}-))?(?P<due>\S+)|t:\d{4}-\d\d-\d\d|rec:\+?\d*[dbwmy]|pri:[A-Z])(?!\S)", re.I
)


def read(text: str) -> Loaded[Item]:
    return Loaded(tuple(_item(" ".join(line.split())) for line in text.split("\n")))


def _item(line: str) -> Item:
    start = START.match(line)
    assert start  # every part of it is optional
    due = next((found["due"] for found in KEYS.finditer(line) if found["due"]), "")
    priority = {"A": "high", "B": "medium"}.get(start["priority"], "low") if start["priority"] else None
    hidden = "h:1" in line.split()  # a line that only keeps a project's name in an app's menus
    return Item(KEYS.sub("", line[start.end() :]), due, priority, done=bool(start["done"]) or hidden)
