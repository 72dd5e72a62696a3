"""Which fact belongs in which field of an output schema."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import groupby, zip_longest
from typing import Any, Self

from dayflow.offline.general import clues, report, words
from dayflow.offline.general.fields import Field
from dayflow.offline.general.rows import Row, rows_of

# Names of fields.
WHOLE = re.compile(r"summary|answer|brief|report|text|result|response|overview|recommendation|advice|plan")
ANYTHING = re.compile(r"(?:key_)?(?:items|facts|findings|points|highlights|sections|entries|bullets)")
COUNT = re.compile(r"(?:\w+_)?(?:count|total)|(?:n|num|number_of|total)_\w+")
ORIGIN = re.compile(r"(?:source|tool|agent|specialist|section|heading|topic|area)s?(?:_name|_used)?")
OPINION = re.compile(r"confidence|score|probability")
# In the name of a field, or in a row.
TROUBLE = re.compile(r"(?i)error|fail|unavailable|missing|too large")


@dataclass(frozen=True)
class Facts:
    """A source for `fill`: all the rows at the top, and one row for each item of a list."""

    rows: tuple[Row, ...]
    prompt: str
    rules: str  # where the options of an enum may be defined
    today: date
    room: int  # characters, for one string
    is_item: bool = False
    guessed: list[str] = dataclasses.field(default_factory=list)
    usual_number: int = 0

    @cached_property
    def text(self) -> str:
        return "\n".join(row.text for row in self.rows)

    def values(self, field: Field, required: bool) -> Iterator[Any]:
        named = [value for row in self.rows for value in row.values(field)]
        if field.type == "array":
            lists = [value for value in named if isinstance(value, list)]
            if lists and not _item_fields(field):  # objects are filled one by one
                yield [item for each in lists for item in each]
            return
        if not (WHOLE.fullmatch(field.key) and len(self.rows) > 1):
            yield from named
        if "enum" in field.schema:
            yield from clues.choices(field, self._said, self.rules)
        elif field.type == "boolean":
            yield from self._flags(field)
        elif field.type == "string":
            yield from self._strings(field, required)
        elif field.type != "object":
            yield from self._numbers(field, required)
        elif not field.properties:
            origins = dict.fromkeys(row.origin for row in self.rows)
            yield {
                name or "text": self._joined([r for r in self.rows if r.origin == name]) for name in origins
            }

    def items(self, field: Field, required: bool) -> Sequence[Self]:
        if self.is_item and (_item_fields(field) or not required):
            rows = list(rows_of(v for row in self.rows for v in row.values(field) if isinstance(v, list)))
        else:
            rows = self._things(field)
        if ORIGIN.fullmatch(field.key) and not _item_fields(field):
            rows = list({row.origin: row for row in rows}.values())
        if len(rows) > field.schema.get("maxItems", len(rows)):
            rows = _in_turns(rows)
        return [replace(self, rows=(row,), is_item=True, guessed=[]) for row in rows]

    def inside(self, field: Field) -> Self:
        own = [value for row in self.rows for value in row.values(field) if isinstance(value, dict)]
        about = () if WHOLE.fullmatch(field.key) else self._about(field)
        return replace(self, rows=(*rows_of(own), *about) or self.rows)

    @property
    def _said(self) -> str:
        """The text without the keys of its record, which every item has."""
        return re.sub(r"(?<=; )\w+: |^\w+: (?=.*; \w+: )", "", self.text) if self.is_item else self.text

    def _near(self, field: Field) -> list[Any]:
        return [value for row in self.rows for value in row.near_values(field)]

    def _about(self, field: Field) -> list[Row]:
        return words.closest(self.rows, field.name, lambda row: f"{row.origin} {row.under} {row.text}")

    def _joined(self, rows: Sequence[Row]) -> str:
        return "\n".join(report.shortened([row.text for row in rows if row.text], self.room, self.prompt))

    def _flags(self, field: Field) -> Iterator[bool]:
        yield from clues.flags(field, self._said)
        about = [rule for rule in words.sentences(self.rules) if words.stems(field.name) <= words.stems(rule)]
        if words.shared(" ".join([field.description, *about]), self._said):
            yield True

    def _numbers(self, field: Field, required: bool) -> Iterator[Any]:
        yield from self._near(field)
        yield from clues.labelled(field, f"{self.text}\n{self.prompt}")
        if COUNT.fullmatch(field.key) and not self.is_item:
            yield len(self._things(field))
        anywhere = self.rows if required and not OPINION.search(field.key) else ()
        for row in (row for row in (*self._about(field), *anywhere) if not TROUBLE.search(row.text)):
            for number in clues.guesses(field, re.sub(r"^\d+[.)] ", "", row.text)):
                if number not in self.guessed:
                    self.guessed.append(number)
                    yield number
                    self.guessed.remove(number)  # the caller came back, so it did not fit

    def _strings(self, field: Field, required: bool) -> Iterator[Any]:
        kind = clues.kind(field)
        if TROUBLE.search(field.name):
            yield from filter(None, [self._joined([row for row in self.rows if TROUBLE.search(row.text)])])
            return
        if ORIGIN.fullmatch(field.key) and self.is_item:
            yield from (row.origin for row in self.rows if row.origin)
        for text in (self.text,) if self.is_item else (self.prompt, self.text):
            yield from clues.lookalikes(field, text, self.today)
        if kind in clues.LOOKS or field.key.endswith("name"):
            yield from self._near(field)
            yield from clues.labelled(field, self.text) if kind else clues.names(self.text)
        if kind not in clues.LOOKS:
            rows = self.rows if WHOLE.fullmatch(field.key) else self._about(field)
            wanted = required or kind == "prose" or not self.is_item
            yield from filter(None, [self._joined(rows or (self.rows if wanted else ()))])

    def _things(self, field: Field) -> list[Row]:
        """The rows that a list is a list of."""
        rows, wanted = [row for row in self.rows if row.text], _item_fields(field)
        if TROUBLE.search(field.name):
            return [row for row in rows if TROUBLE.search(row.text)]
        if ANYTHING.fullmatch(field.key) and "id" not in map(clues.kind, wanted):
            return [row for row in rows if not row.heads_a_table]
        scores = [sum(bool(list(row.values(each))) for each in wanted) for row in rows]
        if best := max(scores, default=0):
            return [row for row, score in zip(rows, scores, strict=True) if score * 2 > best]
        for each in (each for each in wanted if clues.kind(each) == "id"):
            if with_id := [row for row in rows if any(clues.lookalikes(each, row.text, self.today))]:
                return with_id
        if clues.kind(field) == "id":  # as in `late_ids`
            return words.closest(rows, field.name.lower().removesuffix("ids"), lambda row: row.text) or rows
        rows = [row for row in rows if words.shared(f"{row.origin} {row.under}", field.name)] or rows
        return ([row for row in rows if row.listed] or rows) if COUNT.fullmatch(field.key) else rows


def _in_turns(rows: list[Row]) -> list[Row]:
    """The first row of each origin, then the second of each, so that a short list has some of all."""
    groups = [list(group) for _, group in groupby(rows, lambda row: row.origin)]
    return [row for rank in zip_longest(*groups) for row in rank if row]


def _item_fields(field: Field) -> list[Field]:
    return [each for shape in field.item(0).shapes() for each in shape.properties.values()]
