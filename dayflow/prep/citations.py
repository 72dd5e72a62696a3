"""Finds the line of a note that a point cites, wherever among its words a model has put that source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from dayflow.prep.fence import within
from dayflow.text import one_line, words_of

# As in "plan.md:2 | Agreed.", "**plan.md:2-3** Agreed." or "Agreed (source: plan.md, line 2)."
NAME_START = re.compile(r"^|(?<=[(\[`*])|(?<=[|–—-] )|(?<=[Ss]ource: )")
NAME_END = re.compile(
    r"""
    [`*]* (?: :L? | \#L | ,?\ \(?lines?\ ) (?P<line>\d{1,9})
    (?: (?:[-–]|,\ ?) L?\d+ )* (?!\.?\w)               # of several lines, the first counts
    (?: [`*]*[,;] [^|)\]]{0,200}\d (?=[`*\ ]*[|)\]]) )?  # and of several sources
    [)\]`*]* (?: \ *[|:–—][*]*\ | \ *\| | \ -\ )?
    """,
    re.VERBOSE,
)
OPENING = re.compile(r"(?: [|–—-] )?[(\[`*]{0,4}(?:[Ss]ource: )?[`*]{0,3}$")
EARLIER_SOURCE = re.compile(r"\w\.[a-z]+:\d")
BOLD = re.compile(r"\B\*\*|\*\*\B")
MOST_READINGS = 50  # of one point, since each is a look at the disk


@dataclass(frozen=True)
class Citation:
    file: str
    line: int
    text: str  # the point without its source


def citation_in(point: str, notes: Path) -> Citation | None:
    """The first reading of the point that has words, and names a real line of a real note."""
    for each in islice(_readings(point), MOST_READINGS):
        if words_of(each.text) and (file := _cited(notes, each.file, each.line)):
            return replace(each, file=file)
    return None


def _readings(point: str) -> Iterator[Citation]:
    """A file's name can hold brackets, or "10:30 | ". So only the notes can tell which reading is right."""
    for end in NAME_END.finditer(point):
        for start in NAME_START.finditer(point, 0, end.start()):
            before, name = point[: start.start()], point[start.start() : end.start()]
            if EARLIER_SOURCE.search(before):  # it was not a real one, and a later one does not excuse it
                return
            yield Citation(name, int(end["line"]), _joined(OPENING.sub("", before), point[end.end() :]))


def _joined(before: str, after: str) -> str:
    gap = "" if after.startswith((".", ",", ";")) else " "
    return one_line(BOLD.sub("", before.rstrip() + gap + after))


def _cited(notes: Path, name: str, line: int) -> str | None:
    """The file's path within the notes, if it is a note and has that line."""
    try:
        path = within(notes, str(_as_on_disk(within(notes, name))))  # again, since it may be a link
        if path.is_file() and 0 < line <= len(path.read_bytes().splitlines()):
            return path.relative_to(notes).as_posix()
    except (OSError, ValueError, RuntimeError):  # the last is a loop of links
        pass
    return None


def _as_on_disk(path: Path) -> Path:
    """A model may change a name's capitals, or how its accents are encoded. Just one file must fit."""
    if path.exists():
        return path
    wanted, beside = normalize("NFC", path.name).casefold(), _as_on_disk(path.parent).iterdir()
    [match] = [each for each in beside if normalize("NFC", each.name).casefold() == wanted]
    return match
