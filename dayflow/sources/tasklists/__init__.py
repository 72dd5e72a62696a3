"""The user's own task list: todo.txt, a Markdown checklist or a table."""

import hashlib
from collections import Counter
from pathlib import Path

from dayflow.errors import BadFile
from dayflow.settings import Settings
from dayflow.sources import files
from dayflow.sources.records import Loaded, Task
from dayflow.sources.tasklists import dates, markdown, table, todotxt
from dayflow.sources.tasklists.items import Item
from dayflow.text import count

TABLE_LIMIT = 20 * files.MEGABYTE
TEXT_LIMIT = 2 * files.MEGABYTE
TABLES = (".csv", ".tsv")
OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".numbers", ".docx", ".pdf", ".rtf", ".zip", ".ics", ".html")


def read(location: str, settings: Settings) -> Loaded[Task]:
    """The open tasks, in the file's order."""
    if "://" in location:
        raise BadFile("bad_address", "Tasks are read from a file. Export the list, and name that file.")
    path = Path(location).expanduser()
    listed = _parse(path)
    due = dates.read_column(listed.items, path.name, settings)
    seen: Counter[str] = Counter()
    tasks = []
    for item, day in zip(listed.items, due.items, strict=True):
        if title := " ".join(item.title.split()):
            seen[title] += 1
            if not item.done:
                tasks.append(Task(_id(path.absolute(), title, seen[title]), title, day, item.priority))
    notes = listed.notes + due.notes
    if untitled := sum(not (item.title.strip() or item.done) for item in listed.items if item.due):
        notes += (f"Left out {count(untitled, 'task')} in {path.name} with a due date but no title.",)
    return Loaded(tuple(tasks), notes)


def _parse(path: Path) -> Loaded[Item]:
    suffix = path.suffix.lower()
    not_a_list = BadFile("malformed", f"{path} is not a task list. Save it as CSV, Markdown or todo.txt.")
    if suffix in OTHER_FORMATS:
        raise not_a_list
    text = files.read_text(path, TABLE_LIMIT if suffix in TABLES else TEXT_LIMIT)
    if "\0" in text:
        raise not_a_list
    text = text.replace("\ufeff", "").rstrip("\x1a")  # joining files leaves their marks, and DOS's Ctrl-Z
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    if suffix in TABLES:
        return table.read(text, path)
    if suffix in (".md", ".markdown") or markdown.is_checklist(text):
        return markdown.read(text, path.name)
    if table.has_header(text):  # Excel's "Unicode Text" is a table named .txt
        return table.read(text, path)
    return todotxt.read(text)


def _id(path: Path, title: str, repeat: int) -> str:
    """The same tomorrow, even if the task has moved in its file or has a new date."""
    return "t" + hashlib.sha256(ascii((str(path), title, repeat)).encode()).hexdigest()[:8]
