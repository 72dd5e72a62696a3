"""The arguments of a call, from the prompt and from earlier results."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

from dayflow.offline.general import clues, paging, records, words
from dayflow.offline.general.fields import Field
from dayflow.offline.general.filling import Exactly, Source, fits
from dayflow.offline.general.rows import Row, rows_of

QUOTED_ROWS = 10  # of earlier results, in an argument that takes free text
BEFORE_A_TOPIC = r"\b(?:about|for|of|on|in|the|my|our)"


@dataclass(frozen=True)
class Arguments:
    """A source for `fill`. It hands each value out once, so that `add(a, b)` gets two numbers."""

    texts: tuple[str, ...]  # the last prompt first
    rows: tuple[Row, ...]  # from earlier results
    tool: str  # its name and description
    today: date
    guessing: bool = True
    used: list[Any] = dataclasses.field(default_factory=list)
    usual_number: int = 1

    def values(self, field: Field, required: bool) -> Iterator[Any]:
        if not field.name:
            return
        if paging.is_paging(field):
            yield from paging.first_values(field, " ".join(self.texts), required)
            return
        for value in self._candidates(field, required):
            if value not in self.used or field.type == "boolean":
                self.used.append(value)
                yield value
                self.used.remove(value)  # the caller came back, so it did not fit

    def _candidates(self, field: Field, required: bool) -> Iterator[Any]:
        kind, prompt = clues.kind(field), self.texts[0]
        given = rows_of(piece for piece in records.pieces(prompt) if not isinstance(piece, str))
        yield from (value for row in given for value in row.values(field))
        if field.type in ("array", "object"):
            yield from (value for row in self.rows if required for value in row.values(field))
            return
        yield from self._stated(field, prompt)
        if required and kind not in ("prose", "search"):
            yield from (value for row in self.rows for value in row.values(field))
            yield from (value for row in self.rows for value in row.near_values(field))
            if kind == "id":
                yield from (v for row in self.rows for v in clues.lookalikes(field, row.text, self.today))
        if "enum" not in field.schema and (required or kind == "search") and "default" not in field.schema:
            yield from self._guessed(field, prompt)
        for text in self.texts[1:]:
            yield from self._stated(field, text)
        if required and self.guessing and "default" not in field.schema:
            yield from self._last_resorts(field)

    def _stated(self, field: Field, text: str) -> Iterator[Any]:
        yield from clues.labelled(field, text)
        if "enum" in field.schema:
            yield from clues.choices(field, text, "")
        elif field.type == "boolean":
            yield from clues.flags(field, text)
        else:
            yield from clues.lookalikes(field, text, self.today)

    def _guessed(self, field: Field, prompt: str) -> Iterator[Any]:
        kind = clues.kind(field)
        if kind == "prose" and field.type == "string":
            yield from re.findall(clues.QUOTED, prompt)
            yield "\n".join([prompt, *(row.text for row in self.rows[:QUOTED_ROWS])])
        elif kind != "id":
            yield from (v for v in clues.guesses(field, prompt) if not words.stems(v) <= self._own(field))
        if kind == "search":
            yield from self._topics(field, prompt)

    def _last_resorts(self, field: Field) -> Iterator[Any]:
        kind = clues.kind(field)
        if kind == "date":
            yield str(self.today)
        elif field.type == "string" and "enum" not in field.schema:
            yield from (row.record["id"] for row in self.rows if kind == "id" and "id" in row.record)
            for text in self.texts[:-1]:
                yield from (v for v in clues.guesses(field, text) if not words.stems(v) <= self._own(field))
                yield from re.findall(clues.NUMBER, text) if kind == "id" else ()
            yield from re.findall(
                r"""(?:e\.g\.|such as|example:?|like),? ["']?([\w./-]*\w)""", field.description
            )
            if kind not in clues.LOOKS:
                yield from self._topics(field, self.texts[0])

    def _own(self, field: Field) -> frozenset[str]:
        return words.stems(f"{self.tool} {field.name}")

    def _topics(self, field: Field, text: str) -> list[str]:
        """The runs of words that are left without the small ones and the tool's own."""

        def blank(word: re.Match[str]) -> str:
            return (
                "|" if words.ORDER.fullmatch(word[0]) or words.stems(word[0]) <= self._own(field) else word[0]
            )

        runs = re.findall(r"\w[\w -]*\w", re.sub(r"[\w'’]+", blank, text))
        return sorted(runs, key=lambda run: not re.search(rf"{BEFORE_A_TOPIC} {re.escape(run)}", text))

    def items(self, field: Field, required: bool) -> Sequence[Source]:
        item = field.item(0)
        if any(shape.type in ("object", "array") for shape in item.shapes()):
            return [replace(self)] * required
        singular = item.child(re.sub(r"ies$", "y", field.name).removesuffix("s"), item.schema)
        probe = replace(self, used=list(self.used))
        first = next(fits(singular, replace(probe, guessing=False), required), None)
        if first is None or not probe.used[len(self.used) :]:
            return []
        listed = [value for row in self.rows for value in row.values(singular)]
        named = clues.choices(item, self.texts[0], "") if "enum" in item.schema else ()
        values = (
            listed if first in listed else list(dict.fromkeys(named)) or clues.beside(first, self.texts[0])
        )
        return [Exactly(value) for value in values]

    def inside(self, field: Field) -> Self:
        return self
