"""A model's text as parts under headings, which it may set in bold, number, decorate or word its own way."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dayflow.brief.entries import DETAIL, Stands
from dayflow.brief.lines import BOLD, Line, lines_of

FILLER = re.compile(
    r"\b(?:today s|your|my|the|upcoming|open|key|important|list|section|e?mails|messages)\b ?"
)
# A heading that names no part either leaves the part that it is in, or heads a group within it.
ASIDE = re.compile(
    r"(?i)\W*(?:notes?|fyi|summary|skipped|ignored|tips?|recommend\w*|next steps|for (?:your )?information)\b"
    r"|.*\b(?:no (?:reply|replies|action|response)|(?:not|n.t) (?:need|requir))"
)
GROUP = re.compile(
    r"(?i)\b(?:urgent|priority|overdue|today|week|later|wait|work|personal|morning|afternoon)\b"
)
COUNT = re.compile(r" *\d+(?: \w+)?\.?")  # as in "Tasks: 5", which sums a part up and does not open it


@dataclass
class Outline:
    before: list[str] = field(default_factory=list)  # what precedes the first part
    parts: dict[str, list[Line]] = field(default_factory=dict)
    asides: list[str] = field(default_factory=list)  # under a heading that names no part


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
