"""The arguments of a call, from the prompt and from earlier results."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain
from typing import Any, Self

from dayflow.offline.general import clues, paging, records, words
from dayflow.offline.general.fields import Field
from dayflow.offline.general.filling import fill, fits
from dayflow.offline.general.rows import Row, rows_of
from dayflow.offline.general.turn import Turn
from dayflow.offline.request import Json

MOST_CALLS = 10  # to one tool, apart from its pages
AND = r"(?:,? (?:and|or|vs\.?|versus|&) |, )"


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
            yield "\n".join([prompt, *(row.text for row in self.rows[:MOST_CALLS])])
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
        after = [
            run
            for run in runs
            if re.search(rf"\b(?:about|for|of|on|in) (?:the |an? )?{re.escape(run)}", text)
        ]
        return after + runs

    def items(self, field: Field, required: bool) -> Sequence[Self]:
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
        values = listed if first in listed else list(dict.fromkeys(named)) or beside(first, self.texts[0])
        return [replace(self, texts=(f"{field.name}={value}", ""), rows=(), used=[]) for value in values]

    def inside(self, field: Field) -> Self:
        return self


def source_for(tool: Json, turn: Turn) -> Arguments:
    good = [r for r in reversed(turn.all_results) if not (r.failed or r.cut) and r.tool != tool["name"]]
    good.sort(key=lambda result: (result not in turn.results, turn.all_results.index(result)))
    rows = tuple(row for result in good for row in rows_of(result.pieces, result.tool))
    texts = (*reversed(turn.prompts), turn.system)
    about = f"{tool['name']} {tool.get('description', '')}"
    return Arguments(texts, rows, about, turn.request.today or date.today())


def is_ready(tool: Json, turn: Turn) -> bool:
    """Whether the request holds a value for every required argument."""
    source = replace(source_for(tool, turn), guessing=False)
    return all(
        field.type not in ("string", "integer", "number")
        or "default" in field.schema
        or "enum" in field.schema
        or next(source.values(field, True), None) is not None
        for field in _required(tool)
    )


def for_each(tool: Json, turn: Turn, once: bool) -> list[Json]:
    """The arguments of each call: one for each thing that the prompt or an earlier result lists."""
    source, schema = source_for(tool, turn), tool["input_schema"]
    first: Json = fill(schema, source)
    for field in _required(tool):
        value = first.get(field.name)
        if paging.is_paging(field) or not isinstance(value, str | int) or isinstance(value, bool):
            continue
        if str(value) in turn.prompt:
            others = beside(value, turn.prompt)
            if len(others) > 1 and sum(each in map(str, first.values()) for each in others) == 1:
                calls = [first | {field.name: type(value)(each)} for each in others if field.accepts(each)]
                return calls[:MOST_CALLS] or [first]
        elif rows := [row for row in source.rows if _names_one(row, field, source.today)]:
            rows = _singled_out(rows, turn.prompt)[: 1 if once else MOST_CALLS]
            calls = [fill(schema, replace(source, rows=(row, *source.rows), used=[])) for row in rows]
            return [call for n, call in enumerate(calls) if call not in calls[:n]]
    return [first]


def beside(value: Any, text: str) -> list[str]:
    """The value with those that are listed beside it, as in "Oslo, Rome and Lima"."""
    like = next(
        (p for p in (clues.ID, clues.NUMBER, clues.NAME) if re.fullmatch(p, str(value))), r"[a-z][\w-]+"
    )
    for found in re.finditer(rf"(?:{like})(?:, (?:{like}))*(?:{AND}(?:{like}))", text):
        listed = clues.names(found[0]) if like == clues.NAME else re.split(AND, found[0])
        listed = sorted(
            (each for each in listed if not words.ORDER.fullmatch(each) and words.stems(each)), key=text.find
        )
        if str(value) in listed:
            return listed
    return [str(value)]


def _required(tool: Json) -> list[Field]:
    top = next(Field.top(tool["input_schema"]).shapes())
    return [next(field.shapes(), field) for name, field in top.properties.items() if name in top.required]


def _names_one(row: Row, field: Field, today: date) -> bool:
    in_text = clues.lookalikes(field, row.text, today) if clues.kind(field) == "id" and not row.record else ()
    return clues.kind(field) not in ("prose", "search") and any(
        True for _ in chain(row.values(field), in_text)
    )


def _singled_out(rows: list[Row], prompt: str) -> list[Row]:
    """Those that share most words with the prompt, leaving aside the words that every row has."""
    everywhere = frozenset.intersection(*(words.stems(row.text) for row in rows))
    scores = [len(words.stems(row.text) & words.stems(prompt) - everywhere) for row in rows]
    return [row for row, score in zip(rows, scores, strict=True) if score == max(scores)]
