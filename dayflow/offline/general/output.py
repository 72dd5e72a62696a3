"""The answer as data: an output schema, filled from what the tools said or the prompt gave."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any

from dayflow.offline.general import clues, records, report, words
from dayflow.offline.general.facts import WHOLE, Facts
from dayflow.offline.general.fields import Field
from dayflow.offline.general.filling import fill
from dayflow.offline.general.rows import Row, rows_of
from dayflow.offline.general.turn import Turn
from dayflow.offline.request import Json, short_name

HEADING = re.compile(r"#+ (.*)|<([^<>]*)>|\[([\w -]*)\]:?|[*=-]{2,} ?([\w -]*\w):? ?[*=-]{2,}:?|(.*):")
CALL = re.compile(r"([\w-]+)\(.*?\)( failed)?:")  # as another agent's report names one


def filled(schema: Json, turn: Turn) -> Any:
    rows = tuple(_from_tools(turn) if turn.results else _from_text(turn))
    rules = "\n".join([turn.system, *filter(words.instructs, turn.prompt.splitlines())])
    facts = Facts(rows, turn.prompt, rules, turn.request.today or date.today(), report.room(turn) // 3)
    value, top = fill(schema, facts), Field.top(schema)
    if not isinstance(value, dict):
        return value
    return _signed(_with_the_rest(value, top, facts), top)


def _from_tools(turn: Turn) -> Iterator[Row]:
    for result in turn.results:
        origin = result.args.get("subagent_type") or short_name(result.tool)
        if result.failed or result.cut:
            yield Row(report.told(result)[0], {}, origin=origin)
            continue
        for row in rows_of(report.opened(result.pieces)):
            # A result seldom repeats what it was asked, such as the city.
            record = row.record if row.listed or result.tool == "Agent" else result.args | row.record
            yield replace(row, record=record, origin=origin)
    yield from (Row(line, {}) for line in report.unfinished(turn))


def _from_text(turn: Turn) -> Iterator[Row]:
    given = [piece for prompt in reversed(turn.prompts) for piece in _material(prompt)]
    if not given or report.NOTICE in turn.system:  # the reports may be in the system prompt
        given += report.stated(turn)
    section = call = ""
    for piece in given or [turn.prompt]:
        line = piece.removeprefix("- ") if isinstance(piece, str) else ""
        heading = HEADING.fullmatch(line)
        if called := CALL.match(line):
            call = called[1]
        elif heading:
            section, call = heading[heading.lastindex or 0].partition("/")[0], ""
        for row in () if heading else rows_of([piece], call):
            text = line[called.end() :].strip() if called and not called[2] else row.text
            yield replace(row, text=text, origin=section or call)


def _material(prompt: str) -> list[Any]:
    """The prompt's lines and values, less a request in its first line or its last paragraph."""
    prompt = re.sub(r"</\w+>", r"\n\g<0>\n\n", prompt).strip()  # a closing tag ends its paragraph
    ends = (prompt.partition("\n")[0].strip(), prompt.rpartition("\n\n")[2])
    asks = [end for end in ends if all(map(words.instructs, words.sentences(end)))]
    return [piece for piece in report.opened(records.pieces(prompt)) if piece not in asks]


def _with_the_rest(value: Json, top: Field, facts: Facts) -> Json:
    """Facts that found no field of their own join one that takes free text, so that none is lost."""
    held = records.as_text(value)
    lost = [row.text for row in facts.rows if any(" ".join(part.split()) not in held for part in _parts(row))]
    lines = report.shortened(lost, facts.room, facts.prompt)
    for name, field in next(top.shapes(), top).properties.items() if lost else ():
        old = value.get(name, "")
        is_prose = WHOLE.fullmatch(field.key) or clues.kind(field) == "prose"
        if is_prose and isinstance(old, str | list):
            longer = value | {name: "\n".join([old, *lines]).strip() if isinstance(old, str) else old + lines}
            if top.accepts(longer):
                return longer
    return value


def _parts(row: Row) -> list[str]:
    scalars = (value for value in row.record.values() if not isinstance(value, list | dict))
    return list(map(records.as_text, scalars)) if row.listed else [row.text]


def _signed(value: Json, top: Field) -> Json:
    """A summary says who wrote it, where the schema leaves room."""
    for name, text in value.items():
        is_summary = WHOLE.fullmatch(words.snake(name)) and isinstance(text, str)
        if is_summary and top.accepts(signed := value | {name: f"{report.NOTICE}\n{text}"}):
            return signed
    return value
