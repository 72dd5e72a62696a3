"""The answer as data: an output schema, filled from what the tools said or the prompt gave."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

from dayflow.offline.general import clues, records, report, words
from dayflow.offline.general.fields import Field
from dayflow.offline.general.filling import fill
from dayflow.offline.general.rows import Row, rows_of
from dayflow.offline.general.turn import Turn
from dayflow.offline.request import Json

TROUBLE = re.compile(r"(?i)error|fail|unavailable|missing|problem|warning|too large")
COUNT = re.compile(r"(?:\w+_)?(?:count|total)|(?:n|num|number_of|total)_\w+")
WHOLE = re.compile(r"summary|answer|brief|report|text|result|response|overview|recommendation|advice|plan")


@dataclass(frozen=True)
class Facts:
    """A source for `fill`: all the rows at the top, and one row for each item of a list."""

    rows: tuple[Row, ...]
    prompt: str
    rules: str  # where the options of an enum may be defined
    today: date
    room: int
    is_item: bool = False
    usual_number: int = 0

    @property
    def text(self) -> str:
        return "\n".join(row.text for row in self.rows)

    def values(self, field: Field, required: bool) -> Iterator[Any]:
        if field.type == "array":
            if any(shape.properties for shape in field.item(0).shapes()):
                return  # each item is filled by itself
            lists = [v for row in self.rows for v in row.values(field) if isinstance(v, list)]
            yield from [[item for each in lists for item in each]] if lists else []
            return
        if not (WHOLE.fullmatch(field.key) and len(self.rows) > 1):
            yield from (value for row in self.rows for value in row.values(field))
        if field.type == "object":
            return
        if "enum" in field.schema:
            yield from clues.choices(field, self._said, self.rules)
        elif field.type == "boolean":
            yield from clues.flags(field, self._said)
            about = [s for s in words.sentences(self.rules) if words.stems(field.name) <= words.stems(s)]
            yield from [True] if words.shared(" ".join([field.description, *about]), self._said) else []
        elif field.type == "string":
            yield from self._strings(field, required)
        else:
            yield from self._numbers(field, required)

    @property
    def _said(self) -> str:
        """The text without the keys of its records, which every item has."""
        return re.sub(r"(?<=; )\w+: |^\w+: (?=.*; \w+: )", "", self.text) if self.is_item else self.text

    def _numbers(self, field: Field, required: bool) -> Iterator[Any]:
        yield from (
            value for row in self.rows for value in row.near_values(field) if not isinstance(value, bool)
        )
        yield from clues.labelled(field, f"{self.text}\n{self.prompt}")
        if COUNT.fullmatch(field.key) and not self.is_item:
            yield len(self._things(field))
        for row in self.rows if self.is_item and required else self._about(field):
            yield from clues.guesses(field, row.text.rpartition("): ")[2])

    def _strings(self, field: Field, required: bool) -> Iterator[Any]:
        kind = clues.kind(field)
        if TROUBLE.search(field.name):
            yield from filter(None, ["\n".join(row.text for row in self.rows if TROUBLE.search(row.text))])
            return
        for text in (self.text,) if self.is_item else (self.prompt, self.text):
            yield from clues.lookalikes(field, text, self.today)
        if kind in clues.LOOKS:
            yield from (value for row in self.rows for value in row.near_values(field))
            yield from clues.labelled(field, self.text)
            return
        if field.key.endswith("name"):
            yield from (value for row in self.rows for value in row.near_values(field))
            yield from clues.names(self.text)
        rows = self.rows if WHOLE.fullmatch(field.key) else self._about(field)
        if lines := [
            row.text for row in rows or (self.rows if required or kind == "prose" else ()) if row.text
        ]:
            yield "\n".join(report.shortened(lines, self.room, self.prompt))

    def _about(self, field: Field) -> list[Row]:
        return words.closest(self.rows, field.name, lambda row: f"{row.under} {row.text}")

    def _things(self, field: Field) -> list[Row]:
        """The rows that a list is a list of."""
        rows = [row for row in self.rows if row.text and not row.text.endswith(":")]
        wanted = [each for shape in field.item(0).shapes() for each in shape.properties.values()]
        if TROUBLE.search(field.name):
            return [row for row in rows if TROUBLE.search(row.text)]
        scores = [sum(any(True for _ in row.values(each)) for each in wanted) for row in rows]
        if any(scores):
            return [row for row, score in zip(rows, scores, strict=True) if score * 2 > max(scores)]
        for each in wanted:
            if clues.kind(each) == "id" and (
                found := [r for r in rows if any(clues.lookalikes(each, r.text, self.today))]
            ):
                return found
        named = [row for row in rows if words.shared(row.under, field.name)] or rows
        return (
            ([row for row in named if row.listed] or named) if wanted or COUNT.fullmatch(field.key) else named
        )

    def items(self, field: Field, required: bool) -> Sequence[Self]:
        if self.is_item and not (field.item(0).type == "string" and required):
            inner = [v for row in self.rows for v in row.values(field) if isinstance(v, list)]
            rows = list(rows_of(inner))
        else:
            rows = self._things(field)
        return [replace(self, rows=(row,), is_item=True) for row in rows]

    def inside(self, field: Field) -> Self:
        own = [value for row in self.rows for value in row.values(field) if isinstance(value, dict)]
        about = [*rows_of(own), *self._about(field)]
        return replace(self, rows=(*about, *(row for row in self.rows if row not in about)))


def filled(schema: Json, turn: Turn) -> Any:
    rows = tuple(_rows(turn))
    rules = "\n".join([turn.system, *(line for line in turn.prompt.splitlines() if words.instructs(line))])
    facts = Facts(rows, turn.prompt, rules, turn.request.today or date.today(), report.room(turn) // 3)
    value = fill(schema, facts)
    return _with_the_rest(value, Field.top(schema), facts)


def _rows(turn: Turn) -> Iterator[Row]:
    for result in turn.results:
        if result.failed or result.cut:
            yield Row(report.told(result)[0], {}, result.tool)
        else:
            pieces = [piece for piece in result.pieces if piece != report.NOTICE]
            yield from rows_of(pieces, f"{result.tool} {result.args.get('subagent_type', '')}")
    yield from (Row(line, {}) for line in report.unfinished(turn))
    if not turn.results:
        heading = ""
        given = [piece for prompt in reversed(turn.prompts) for piece in report.material(prompt)]
        for piece in given or report.stated(turn) or [turn.prompt]:
            if isinstance(piece, str) and re.fullmatch(r"#+ .*|<.*>|\[.*\]|.*:", piece):
                heading = piece
            else:
                yield from rows_of([piece], heading)


def _with_the_rest(value: Any, top: Field, facts: Facts) -> Any:
    """Facts that found no field of their own join the longest free text, so that none is lost."""
    held = records.as_text(value)
    lost = [row.text for row in facts.rows if not all(" ".join(part.split()) in held for part in _parts(row))]
    if not lost or not isinstance(value, dict):
        return value
    fields = next(top.shapes()).properties
    free = [n for n, f in fields.items() if WHOLE.fullmatch(f.key) or clues.kind(f) == "prose"]
    for name in free:
        old = value.get(name, "")
        lines = report.shortened(lost, facts.room, facts.prompt)
        new = (
            "\n".join([old, *lines]).strip()
            if isinstance(old, str)
            else [*old, *lines]
            if isinstance(old, list)
            else old
        )
        if top.accepts(longer := value | {name: new}) and len(json.dumps(longer)) < facts.room * 3:
            return longer
    return value


def _parts(row: Row) -> list[str]:
    return (
        [records.as_text(v) for v in row.record.values() if not isinstance(v, list | dict)]
        if row.listed
        else [row.text]
    )
