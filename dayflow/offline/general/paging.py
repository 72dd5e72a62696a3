"""Asking for the next page when a result says that there is one."""

import json
import re
from collections.abc import Iterator
from typing import Any

from dayflow.offline.general import records, words
from dayflow.offline.general.fields import Field
from dayflow.offline.general.results import Result
from dayflow.offline.request import Json

MOST_PAGES = 100
PAGE_SIZE = 25

# The arguments that page.
OFFSET = r"offset|skip|start_(?:index|at|row)"
PAGE = r"page(?:_(?:number|num|no|index))?"
CURSOR = r"(?:\w+_)?cursor|(?:page|next|next_page|continuation)_token|continuation|(?:starting_)?after|marker"
SIZE = r"limit|(?:page|batch)_size|per_page|max_(?:results|items|rows)"
# What a result calls the things that it says about them.
NEXT = r"next(?:_(?:offset|start|index|page|page_number|cursor|token|page_token))?|end_cursor|continuation\w*"
MORE = r"(?:has_)?more(?:_\w+)?|has_next(?:_page)?|(?:is_)?truncated"
NOTHING = (None, False, "", "null", "None", "none", "false", "False", "no")

ASKED_SIZE = re.compile(
    r"(?i)\b(?:limit(?: of| to|:|=)?|pages? of|page size(?: of)?|top) ?(\d+)"
    r"|(\d+) (?:\w+ )?(?:at a time|per page)"
)


def is_paging(field: Field) -> bool:
    if field.key == "after" and re.search("(?i)date|time", json.dumps(field.schema)):
        return False
    return bool(re.fullmatch(f"{OFFSET}|{PAGE}|{CURSOR}|{SIZE}", field.key)) or _is_start(field)


def _is_start(field: Field) -> bool:
    return field.key == "start" and field.type == "integer"


def first_values(field: Field, prompt: str, required: bool) -> Iterator[Any]:
    """The SDK's shorthand makes every argument required, so even the first page needs a cursor."""
    sizes = re.fullmatch(SIZE, field.key)
    if sizes and (asked := ASKED_SIZE.search(prompt)):
        yield min(int(asked[1] or asked[2]), field.schema.get("maximum", float("inf")))
    if not required or "default" in field.schema:
        return
    if sizes:
        yield min(PAGE_SIZE, field.schema.get("maximum", PAGE_SIZE))
    elif re.fullmatch(PAGE, field.key):
        from_zero = field.schema.get("minimum") == 0 or re.search(r"(?i)\b(?:0|zero)\b", field.description)
        yield 0 if from_zero else 1
    else:
        yield "" if field.type == "string" and re.fullmatch(CURSOR, field.key) else 0


def _following(fields: list[Field], result: Result) -> Json | None:
    """The arguments for the page after this result, if it says that there is one."""
    said = _said(result)
    more = [value not in (*NOTHING, "0") for key, value in said.items() if re.fullmatch(MORE, key)]
    if result.failed or result.cut or (more and not any(more)):
        return None
    given = {key: value for key, value in said.items() if re.fullmatch(NEXT, key)}
    places = [f for f in fields if (is_paging(f) or f.key == "token") and not re.fullmatch(SIZE, f.key)]
    for field in sorted(places, key=lambda field: -words.shared(field.name, " ".join(given))):
        stated = [value for value in given.values() if value is not True and value not in NOTHING]
        for value in stated or (
            () if given and not any(more) else _worked_out(field, result, said, any(more))
        ):
            value = int(value) if field.type != "string" and str(value).isdecimal() else str(value)
            if field.accepts(value):
                return result.args | {field.name: value}
    return None


def _worked_out(field: Field, result: Result, said: Json, more: bool) -> Iterator[Any]:
    """For a result that gives no next place, but only `has_more`, a total, or advice in words."""
    listed = max(_lists(result), key=len, default=[])
    if advice := re.search(
        rf"(?i)\b(?:with|use|pass) {re.escape(field.name)}[ =:]+[\"']?([\w=-]+)", result.text
    ):
        yield advice[1]
    elif re.fullmatch(PAGE, field.key):
        of = re.search(r"(?i)\bpage (\d+) ?(?:of|/) ?(\d+)", result.text)
        page = _whole(result.args.get(field.name, said.get("page", field.schema.get("default", 1))))
        if more or (
            int(of[1]) < int(of[2]) if of else page < _whole(said.get("total_pages", said.get("pages")))
        ):
            yield page + 1
    elif re.fullmatch(OFFSET, field.key) or _is_start(field):
        end = _whole(result.args.get(field.name)) + len(listed)
        if listed and (more or end < _whole(said.get("total", said.get("total_count")))):
            yield end
    elif said.get(field.key) not in NOTHING:
        yield said[field.key]
    elif more and listed and isinstance(listed[-1], dict) and "id" in listed[-1]:
        yield listed[-1]["id"]


def _said(result: Result) -> Json:
    """The result's own fields, as against those of the things that it lists."""
    said: Json = {}
    for piece in result.pieces:
        spelt = re.sub(r"(?i)\b(next|has) (?=\w+ ?[:=])", r"\1_", piece) if isinstance(piece, str) else ""
        said |= {k: v.split(" ")[0].rstrip(",") for k, v in records.pairs(spelt).items()} | _flat(piece)
    return {words.snake(key): value for key, value in said.items() if not isinstance(value, dict | list)}


def _flat(value: Any) -> Json:
    if not isinstance(value, dict):
        return {}
    return {key: item for inner in value.values() for key, item in _flat(inner).items()} | value


def _lists(result: Result) -> list[list[Any]]:
    values = [value for piece in result.pieces for value in (piece, *_flat(piece).values())]
    lines = [
        p
        for p in result.pieces
        if isinstance(p, str) and not re.search(r"(?i)\b(?:has.)?more\b|\btotal\b", p)
    ]
    return [value for value in values if isinstance(value, list)] or [lines]


def _whole(value: Any) -> int:
    return int(value) if str(value).isdecimal() else 0


def unread(tool: Json, results: list[Result]) -> list[Json]:
    """The next pages that nobody has asked for. A page that repeats an earlier one ends its chain."""
    if not results:
        return []
    fields = [next(field.shapes(), field) for field in Field.arguments(tool).properties.values()]
    asked, texts = [result.args for result in results], [result.raw for result in results]
    fresh = (result for n, result in enumerate(results) if result.raw not in texts[:n])
    return [args for result in fresh if (args := _following(fields, result)) and args not in asked]
