"""One entry for each thing that a model lists, however it has nested, grouped or wrapped its lines."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from dayflow.brief.lines import Line

Stands = Callable[[str], bool]  # whether a text is an entry in its own right, as when it cites an id

# "None." and "No deadlines today", but not "No rush, but Al needs an answer".
NONE = re.compile(
    r"(?i)(?!.*(?:\b(?:but|though|except|other than|apart|who)\b|, [“\"]))"
    r"\W*(?:$|(?:none|nothing|n/a|empty)\b"
    r"|(?:there (?:is|are) |you have )?no (?:\w+ ){0,2}"
    r"(?:message|e?mail|repl|request|deadline|task|event|meeting|item|row|clash|conflict))"
)
OPENS_ENTRY = re.compile(r"[^“\":]{1,80}, [“\"].*[”\"]:|\d{4}-\d\d-\d\d:")  # as the template's lines do
# An entry may be set out as a record, with a line for each field.
OPENS_RECORD = re.compile(r"(?i)(?:from|sender) ?:")
DETAIL = re.compile(
    r"(?i)\W*(?:subject|asks?|request|gist|what|(?:message |task )?id|due|date|when|where|time|location"
    r"|priority|(?:suggested |draft )?(?:reply|response)) ?:"
)


@dataclass(frozen=True)
class Entry:
    text: str
    group: str = ""  # the label that it is listed under, such as a date
    listed: bool = True  # False for a sentence, which may be no more than a sign-off

    @property
    def says_none(self) -> bool:
        return bool(NONE.match(self.text))


def entries_of(lines: Sequence[Line], stands: Stands) -> list[Entry]:
    entries: list[Entry] = []
    for entry in _entries(lines, stands, ""):
        last = entries[-1] if entries else None
        if last and _adds_field(last.text, entry.text) and not (stands(last.text) and stands(entry.text)):
            entries[-1] = replace(last, text=f"{last.text} {entry.text}", listed=True)
        else:
            entries.append(entry)
    return entries


def _adds_field(record: str, text: str) -> bool:
    """A field that the record has already opens the next one."""
    label = DETAIL.match(text)
    return label is not None and label[0].lower() not in record.lower()


def _entries(lines: Sequence[Line], stands: Stands, group: str) -> Iterator[Entry]:
    for line, under in _nested(lines, stands):
        if NONE.match(line.text) and not stands(line.text):
            yield Entry(line.text)
            yield from _entries(under, stands, group)
        elif _heads_group(line, under, stands):
            yield from _entries(under, stands, line.text)
        else:
            apart = _other_entries(line, under, stands)
            text = " ".join(each.text for each in (line, *under) if each not in apart or each is line)
            yield Entry(text, group, listed=bool(line.depth or stands(text)))
            yield from _entries(apart, stands, group)


def _heads_group(line: Line, under: Sequence[Line], stands: Stands) -> bool:
    """Such as "Urgent", over entries of their own. A name over the fields of one record is no group."""
    if not under or stands(line.text) or DETAIL.match(line.text):
        return False
    fields = OPENS_RECORD.match(under[0].text) or DETAIL.match(under[0].text)
    if fields and len(_standing(under, stands)) < 2:
        return False
    return bool(line.level) or line.text.endswith(":") or len(line.text.split()) <= 4


def _other_entries(line: Line, under: Sequence[Line], stands: Stands) -> list[Line]:
    """What is indented under an entry belongs to it, but for these."""
    if stands(line.text):
        others = _standing(under, lambda text: stands(text) or bool(OPENS_ENTRY.match(text)))
    elif len(others := _standing(under, stands)) < 2:  # just one completes the line above it
        return []
    return [each for head, rest in others for each in (head, *rest)]


def _standing(lines: Sequence[Line], stands: Stands) -> list[tuple[Line, list[Line]]]:
    return [
        (line, under)
        for line, under in _nested(lines, stands)
        if stands(line.text) or any(stands(each.text) for each in under)
    ]


def _nested(lines: Sequence[Line], stands: Stands) -> list[tuple[Line, list[Line]]]:
    """Each outermost line, with the lines under it."""
    nested: list[tuple[Line, list[Line]]] = []
    for line in lines:
        top, under = nested[-1] if nested else (line, [])
        wraps = line.wrapped and not under and top.depth and not (stands(top.text) or NONE.match(top.text))
        if line.rank > top.rank or (nested and wraps):
            under.append(line)
        else:
            nested.append((line, []))
    return nested
