"""A model's text as a person sees it: parts under headings, and one entry for each thing that a part lists.

Models decorate as they please. Bold, emoji, numbers, indents and groups change nothing here.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from dayflow.brief.lines import BOLD, Line, lines_of

Stands = Callable[[str], bool]  # whether a text is an entry in its own right, as when it cites an id

FILLER = re.compile(
    r"\b(?:today s|your|my|the|upcoming|open|key|important|list|section|e?mails|messages)\b ?"
)
ASIDE = re.compile(
    r"(?i)\W*(?:notes?|fyi|summary|skipped|ignored|tips?|recommend\w*|next steps|for (?:your )?information)\b"
    r"|.*\b(?:no (?:reply|replies|action|response)|(?:not|n.t) (?:need|requir))"
)
GROUP = re.compile(
    r"(?i)\b(?:urgent|priority|overdue|today|week|later|wait|work|personal|morning|afternoon)\b"
)
NONE = re.compile(
    r"(?i)(?!.*\b(?:but|though|except|other than|apart)\b)\W*(?:$|(?:none|nothing|n/a|empty)\b"
    r"|(?:there (?:is|are) |you have )?no (?:\w+ ){0,2}"
    r"(?:message|e?mail|repl|request|deadline|task|event|meeting|item|row|clash|conflict))"
)
COUNT = re.compile(r" *\d+(?: \w+)?\.?")  # as in "Tasks: 5", which sums a part up and does not open it
OPENS_ENTRY = re.compile(r"[^“\":]{1,80}, [“\"].*[”\"]:|\d{4}-\d\d-\d\d:")  # as the template's lines do
OPENS_RECORD = re.compile(r"(?i)(?:from|sender) ?:")
DETAIL = re.compile(
    r"(?i)\W*(?:subject|asks?|request|gist|what|(?:message |task )?id|due|date|when|where|time|location"
    r"|priority|(?:suggested |draft )?(?:reply|response)) ?:"
)


@dataclass
class Outline:
    before: list[str] = field(default_factory=list)  # the first part
    parts: dict[str, list[Line]] = field(default_factory=dict)
    asides: list[str] = field(default_factory=list)  # under a heading that names no part


@dataclass(frozen=True)
class Entry:
    text: str
    group: str = ""  # the label that it is listed under, such as a date
    listed: bool = True  # False for a sentence, which may be no more than a sign-off

    @property
    def says_none(self) -> bool:
        return bool(NONE.match(self.text))


def outline_of(markdown: str, titles: Mapping[str, str], stands: Stands) -> Outline:
    """`titles` gives each part's name, and a pattern for the ways of saying it in lower-case words."""
    outline = Outline()
    part: list[Line] | None = None
    level = 0  # of the current part's heading
    for line in lines_of(markdown):
        name, rest = _part_named(line, titles, outline, level, stands)
        if name:
            part, level = outline.parts.setdefault(name, []), line.level or BOLD
            part += [Line(rest, depth=1)] if rest else []
        elif not outline.parts:
            outline.before += [] if 0 < line.level < BOLD and not stands(line.text) else [line.text]
        elif part is None or _ends_part(line, level, part, stands):
            part = None
            outline.asides.append(line.text)
        else:
            part.append(line)
    return outline


def _part_named(
    line: Line, titles: Mapping[str, str], outline: Outline, level: int, stands: Stands
) -> tuple[str | None, str]:
    """The part that this line opens, if it opens one, and what follows on the same line."""
    head, _, rest = line.text.partition(":")
    words = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"\(.*?\)", "", head).lower()))
    if line.depth > 1 or stands(head) or COUNT.fullmatch(rest) or head.startswith(("{", '"')):
        return None, ""
    for name, pattern in titles.items():
        if re.fullmatch(pattern, words) or re.fullmatch(pattern, FILLER.sub("", words).strip()):
            again = name in outline.parts and not 0 < line.level <= level
            return (None, "") if again or (rest and DETAIL.match(line.text)) else (name, rest.strip())
    # A real heading may say more, as in "Schedule for Tuesday", unless it only heads a group in a part.
    plain = not (ASIDE.match(line.text) or DETAIL.match(line.text) or stands(line.text))
    if plain and 0 < line.level <= (level or BOLD):
        found = {name: re.search(rf"\b(?:{pattern})\b", words) for name, pattern in titles.items()}
        starts = {name: at.start() for name, at in found.items() if at and len(words.split()) <= 6}
        name = min(starts, key=starts.__getitem__, default="")
        if name and (line.level < BOLD or name not in outline.parts):
            return name, ""
    return None, ""


def _ends_part(line: Line, level: int, part: Sequence[Line], stands: Stands) -> bool:
    if stands(line.text) or not (line.level or (line.text.endswith(":") and not line.depth)):
        return False
    beside = line.level and line.level <= level < BOLD and not GROUP.search(line.text)
    return bool(ASIDE.match(line.text) or (beside and part and not any(each.level for each in part)))


def entries_of(lines: Sequence[Line], stands: Stands) -> list[Entry]:
    entries: list[Entry] = []
    for entry in _entries(lines, stands, ""):
        last = entries[-1] if entries else None
        if last and DETAIL.match(entry.text) and not (stands(last.text) and stands(entry.text)):
            entries[-1] = replace(last, text=f"{last.text} {entry.text}", listed=True)
        else:
            entries.append(entry)
    return entries


def _entries(lines: Sequence[Line], stands: Stands, group: str) -> Iterator[Entry]:
    for line, under in _nested(lines, stands):
        first = under[0].text if under else ""
        record = (OPENS_RECORD.match(first) or DETAIL.match(first)) and len(_standing(under, stands)) < 2
        label = line.level or line.text.endswith(":") or len(line.text.split()) <= 4
        if NONE.match(line.text) and not stands(line.text):
            yield Entry(line.text)
            yield from _entries(under, stands, group)
        elif under and label and not (record or stands(line.text) or DETAIL.match(line.text)):
            yield from _entries(under, stands, line.text)
        else:
            # What is indented under an entry belongs to it, unless it is another entry.
            if stands(line.text):
                others = _standing(under, lambda text: stands(text) or bool(OPENS_ENTRY.match(text)))
            elif len(others := _standing(under, stands)) < 2:
                others = []
            apart = [each for head, rest in others for each in (head, *rest)]
            text = " ".join(each.text for each in (line, *under) if not any(each is one for one in apart))
            yield Entry(text, group, listed=bool(line.depth or stands(text)))
            yield from _entries(apart, stands, group)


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
