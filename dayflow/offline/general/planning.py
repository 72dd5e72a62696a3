"""Whether a tool can be called yet, and how many calls it takes."""

from dataclasses import replace
from datetime import date
from itertools import chain

from dayflow.offline.general import clues, paging, words
from dayflow.offline.general.arguments import Arguments
from dayflow.offline.general.fields import Field
from dayflow.offline.general.filling import fill
from dayflow.offline.general.rows import Row, rows_of
from dayflow.offline.general.turn import Turn
from dayflow.offline.request import Json, short_name

MOST_CALLS = 10  # to one tool, apart from its pages
READ_FOR_CLUES = 20_000  # characters of each prompt


def _source(tool: Json, turn: Turn) -> Arguments:
    earlier = [result for result in reversed(turn.all_results) if result not in turn.results]
    good = [r for r in turn.results + earlier if not (r.failed or r.cut) and r.tool != tool["name"]]
    rows = tuple(row for result in good for row in rows_of(result.pieces, short_name(result.tool)))
    texts = tuple(text[:READ_FOR_CLUES] for text in (*reversed(turn.prompts), turn.system))
    about = f"{tool['name']} {tool.get('description', '')}"
    return Arguments(texts, rows, about, turn.request.today or date.today())


def is_ready(tool: Json, turn: Turn) -> bool:
    """Whether the request holds a value for every required argument."""
    source = replace(_source(tool, turn), guessing=False)
    return all(
        field.type not in ("string", "integer", "number")
        or "default" in field.schema
        or "enum" in field.schema
        or next(source.values(field, True), None) is not None
        for field in _required(tool)
    )


def for_each(tool: Json, turn: Turn, once: bool) -> list[Json]:
    """The arguments of each call: one for each thing that the prompt or an earlier result lists."""
    source, schema = _source(tool, turn), tool["input_schema"]
    first: Json = fill(schema, source)
    for field in _required(tool):
        value = first.get(field.name)
        if paging.is_paging(field) or not isinstance(value, str | int) or isinstance(value, bool):
            continue
        if str(value) in turn.prompt:
            others = clues.beside(value, turn.prompt)
            if len(others) > 1 and sum(each in map(str, first.values()) for each in others) == 1:
                calls = [first | {field.name: type(value)(each)} for each in others if field.accepts(each)]
                return calls[:MOST_CALLS] or [first]
        elif rows := [row for row in source.rows if _names_one(row, field, source.today)]:
            rows = _singled_out(rows, turn.prompt)[: 1 if once else MOST_CALLS]
            calls = [fill(schema, replace(source, rows=(row, *source.rows), used=[])) for row in rows]
            return [call for n, call in enumerate(calls) if call not in calls[:n]]
    return [first]


def _required(tool: Json) -> list[Field]:
    top = Field.arguments(tool)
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
