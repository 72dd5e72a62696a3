"""Markdown checklists, with the markers that Obsidian's Tasks, Dataview and Kanban plugins add."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from dayflow.sources.records import Loaded
from dayflow.sources.tasklists import words
from dayflow.sources.tasklists.items import Item

BLOCKS = MarkdownIt("commonmark", {"maxNesting": 100}).disable("inline")
INLINE = MarkdownIt("commonmark").enable("strikethrough")
FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=[\w-]+:|#[^\n]*\n[\w-]+:).*?\n(?:---|\.\.\.)[ \t]*$", re.S | re.M)
# Obsidian's comments. Fenced code is matched first and put back, because %% is code in a diagram.
COMMENT = re.compile(r"(^[ \t]*(```|~~~).*?^[ \t]*\2)|^[ \t]*%%.*?%%|%%[^\n]*?%%", re.S | re.M)
BOX = re.compile(r"\[([ xX]|[^\w\]])?\]\s+")
BARE_BOX = re.compile(r"^(?=\[[ xX]\] )", re.M)  # as Google Keep copies a list
LONGEST_MARKUP, MOST_BRACKETS = 2000, 12  # past either, a title is slow to parse and stays as written
FINISHED = ("x", "X", "-", "✓", "✔")  # Obsidian's other marks, such as [/] and [>], leave a task open

DUE_MARKERS = [
    re.compile(marker, re.I)
    for marker in (
        r"[📅📆🗓]\ufe0f? *(?:\[\[)?(\d+[-./][-./\d]+|today\b|tomorrow\b)(?:\]\])?(?: \d\d:\d\d)?",
        r"[\[(]due:: *(?:\[\[)?([^\[\]()]*)(?:\]\])?[\])]",
        r"@due\(([^()]*)\)",
        r"@\{([^{}]*)\}",
        r"\(@(\d[^()]*)\)",
        r"(?<!\S)due(?::: *|: (?=\d{4}-)|:)(\S+)",
    )
]
PRIORITY_FIELD = re.compile(r"[\[(]priority:: *(\w+) *[\])]", re.I)
PRIORITY_MARKS = {"🔺": "high", "⏫": "high", "🔼": "medium", "🔽": "low", "⏬": "low"}
OTHER_MARKERS = re.compile(
    r"[⏳⌛🛫➕✅❌]\ufe0f? *\d{4}-\d\d-\d\d"
    r"|🔁\ufe0f? *every[a-z\d, !]*"
    r"|[🆔⛔]\ufe0f? *[\w,-]+(?= *(?:$|[^\w ]))"
    r"|🏁\ufe0f? *(?:keep|delete)"
    r"|[🔺⏫🔼🔽⏬]\ufe0f?"
    r"|[\[(][\w-]+:: [^\[\]()]*[\])]"
    r"|(?<!\S)\^[\w-]+$"
)
WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")


def is_checklist(text: str) -> bool:
    return bool(re.search(r"^(?:[-*+] |\d+[.)] )?\[[ xX]\] ", text, re.M))


def read(text: str, name: str) -> Loaded[Item]:
    tokens = BLOCKS.parse(COMMENT.sub(r"\1", FRONT_MATTER.sub("", BARE_BOX.sub("- ", text))))
    items = tuple(
        _item(box[1], first.content[box.end() :])
        for opening, first in zip(tokens, tokens[2:], strict=False)
        if opening.type == "list_item_open" and first.type == "inline" and (box := BOX.match(first.content))
    )
    if text.strip() and not items:
        return Loaded((), (f"{name} has no checkboxes. Write each task as “- [ ] Call the bank”.",))
    return Loaded(items)


def _item(mark: str | None, text: str) -> Item:
    text = " ".join(text.split())
    priority = next((level for sign, level in PRIORITY_MARKS.items() if sign in text), None)
    if field := PRIORITY_FIELD.search(text):
        priority = words.priority(field[1])
    due = ""
    for marker in DUE_MARKERS:
        if found := marker.search(text):
            due, text = due or found[1], marker.sub("", text)
    text = WIKI_LINK.sub(r"\1", OTHER_MARKERS.sub("", text))
    return Item(without_markup(text), due, priority, done=mark in FINISHED)


def without_markup(text: str) -> str:
    if len(text) > LONGEST_MARKUP or text.count("[") > MOST_BRACKETS:
        return text
    return "".join(_plain(token) for line in INLINE.parseInline(text) for token in line.children or ())


def _plain(token: Token) -> str:
    """Emphasis, a link's address and a comment are not part of a title. `List<int>` is."""
    return "" if token.type == "html_inline" and token.content.startswith("<!--") else token.content
