"""Records are the JSON objects in a text, and its lines of `key: value` pairs."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from dayflow.offline.request import Json

KEY = r"[^\W\d][\w-]{0,40}"
PAIR = re.compile(
    rf"""(?<![\w-])["']?({KEY})["']?(?:: +| ?= ?)(?!["']?{KEY}["']?(?:: |=))"""
    rf"""(?:"([^"]*)"|'([^']*)'|(.+?)(?=[;|)}}\]]|,? +["']?{KEY}["']?(?:: |=)|\. |\.?$))"""
)


def pieces(text: str) -> Iterator[Any]:
    """The text in order: each JSON object or list of objects as a value, and the rest as lines."""
    end = 0
    for start in re.finditer(r'(?:\[\s*)?\{\s*"', text):
        if start.start() >= end:
            with suppress(ValueError, RecursionError):
                value, stop = json.JSONDecoder().raw_decode(text, start.start())
                yield from _lines(text[end : start.start()])
                yield value
                end = stop
    yield from _lines(text[end:])


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if re.search(r"\w", line) and "```" not in line]


def pairs(line: str) -> Json:
    return {found[1]: found[2] or found[3] or found[4] or "" for found in PAIR.finditer(line[:2000])}


def objects(value: Any) -> Iterator[Json]:
    """Every object in a value, the outer ones first."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from objects(inner)


def as_lines(value: Any) -> list[str]:
    """A value for people to read: a line for each record."""
    if isinstance(value, list) and value:
        return [line for item in value for line in as_lines(item)]
    if not isinstance(value, dict):
        return _lines(as_text(value))
    tables = {key: item for key, item in value.items() if isinstance(item, list) and any(objects(item))}
    head = as_text({key: item for key, item in value.items() if key not in tables})
    return _lines(head) + [line for rows in tables.values() for line in as_lines(rows)]


def as_text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {' '.join(as_text(item).split())}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(as_text, value)) or "none"
    return value if isinstance(value, str) else json.dumps(value)
