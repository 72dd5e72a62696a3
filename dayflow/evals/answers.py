"""The right answers for an inbox, and the file that holds them."""

from collections.abc import Collection
from datetime import date
from pathlib import Path
from urllib.parse import unquote

from pydantic import BaseModel, ValidationError

from dayflow.errors import BadFile
from dayflow.sources.files import MEGABYTE, read_text

MAX_BYTES = 20 * MEGABYTE


class Label(BaseModel, frozen=True):
    category: str = ""
    reason: str = ""


class Answers(BaseModel, frozen=True, coerce_numbers_to_str=True):
    needs_reply: tuple[str, ...]  # every other message needs none
    deadlines: dict[str, date] | None = None  # None if nobody labelled them, and {} if there are none
    labels: dict[str, Label] = {}
    labelled_by: str | None = None


def read_answers(path: Path, ids: Collection[str]) -> Answers:
    """`ids` are the inbox's. A label for any other message would be a miss that no engine could avoid."""

    def malformed(problem: str) -> BadFile:
        return BadFile("malformed", f"{path}: {problem}. The format is in docs/eval.md.")

    try:
        answers = Answers.model_validate_json(read_text(path, MAX_BYTES))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        undated = first["type"].startswith("date")
        fault = f"{first['input']!r} is not a date like 2026-03-12" if undated else first["msg"]
        raise malformed(f"{place}: {fault}") from error

    # The inbox's reader escapes the characters that a brief cannot cite.
    spellings = {unquote(id): id for id in ids} | {id: id for id in ids}

    def known(id: str) -> str:
        if id.strip() not in spellings:
            raise malformed(f"the inbox has no message with the id {id!r}")
        return spellings[id.strip()]

    return Answers(
        needs_reply=tuple(dict.fromkeys(map(known, answers.needs_reply))),
        deadlines=answers.deadlines and {known(id): due for id, due in answers.deadlines.items()},
        labels={known(id): label for id, label in answers.labels.items()},
        labelled_by=answers.labelled_by,
    )
