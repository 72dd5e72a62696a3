"""Values for a field about which the request says nothing. The caller takes the first that fits."""

import math
import re
import string
from collections.abc import Iterator
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from dayflow.offline.general.fields import FORMATS, Field

TRIES = 30  # several, because a list may need its items to differ
LETTERS = string.ascii_letters + string.digits + string.punctuation + " "
CATEGORIES = {
    "DIGIT": r"\d",
    "WORD": r"\w",
    "SPACE": r"\s",
    "NOT_DIGIT": r"\D",
    "NOT_WORD": r"\W",
    "NOT_SPACE": r"\S",
}


def scalars(field: Field, start: int) -> Iterator[Any]:
    if "const" in field.schema:
        yield field.schema["const"]
    elif "enum" in field.schema:
        yield from sorted(field.schema["enum"], key=lambda option: option not in NEUTRAL)
    elif field.type == "boolean":
        yield from (False, True)
    elif field.type in ("integer", "number"):
        yield from _numbers(field, start)
    elif field.type == "string":
        yield from _strings(field)
    elif field.type == "null":
        yield None


NEUTRAL = ("other", "unknown", "none", "neutral", "normal", "medium")


def _numbers(field: Field, start: int) -> Iterator[float]:
    schema = field.schema
    low = max(schema.get("minimum", -math.inf), schema.get("exclusiveMinimum", -math.inf))
    high = min(schema.get("maximum", math.inf), schema.get("exclusiveMaximum", math.inf))
    step = schema.get("multipleOf", 1)
    nearest = round(min(max(start, low), high) / step)
    for distance in range(TRIES):
        yield from ((nearest + distance) * step, (nearest - distance) * step)
    if math.isfinite(high - low):
        yield from (low + (high - low) / parts for parts in range(2, TRIES))


def _strings(field: Field) -> Iterator[str]:
    least, most = field.schema.get("minLength", 0), field.schema.get("maxLength")
    _, usual = FORMATS.get(field.schema.get("format", ""), (None, "unknown"))
    yield usual.ljust(least, ".")[:most]
    for n in range(TRIES):
        if "pattern" in field.schema:
            tree = _parsed(field.schema["pattern"])
            for repeats in (1, least, *range(least)):
                text = _matching(tree, repeats, n)
                yield from (text, text.ljust(least, "x"))
        elif "format" in field.schema:
            yield re.sub(r"[1-9](?=\D*$)|^s|(?<=/)e", str(n % 9 + 1), usual, count=1)
        else:
            yield f"{n + 1} unknown".ljust(least, ".")[:most]


def _parsed(pattern: str) -> Any:
    try:
        return _parser.parse(pattern)
    except re.error:  # a pattern that JavaScript has and Python lacks
        return []


def _matching(tree: Any, repeats: int, n: int) -> str:
    """The nth text that a parsed regular expression matches."""
    text = ""
    for operation, value in tree:
        match operation.name:
            case "LITERAL":
                text += chr(value)
            case "IN" | "ANY" | "NOT_LITERAL":
                members = {"IN": value, "ANY": None, "NOT_LITERAL": None}[operation.name]
                allowed = [c for c in LETTERS if (_among(c, members) if members else ord(c) != value)] or [
                    "?"
                ]
                text += allowed[n % len(allowed)]
            case "MAX_REPEAT" | "MIN_REPEAT":
                text += _matching(value[2], repeats, n) * min(max(value[0], repeats), value[1])
            case "SUBPATTERN":
                text += _matching(value[-1], repeats, n)
            case "BRANCH":
                text += _matching(value[1][n % len(value[1])], repeats, n)
    return text


def _among(letter: str, members: Any) -> bool:
    inside = any(
        (kind.name == "LITERAL" and value == ord(letter))
        or (kind.name == "RANGE" and value[0] <= ord(letter) <= value[1])
        or (kind.name == "CATEGORY" and re.match(CATEGORIES[value.name.removeprefix("CATEGORY_")], letter))
        for kind, value in members
    )
    return inside != any(kind.name == "NEGATE" for kind, _ in members)
