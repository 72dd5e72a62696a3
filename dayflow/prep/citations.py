"""Takes a point apart into its source and its words, wherever a model has put the one beside the other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dayflow.text import one_line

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


@dataclass(frozen=True)
class Reading:
    name: str
    line: int
    text: str


def readings(point: str) -> Iterator[Reading]:
    """A file's name can hold brackets, or "10:30 | ". So only the notes can tell which reading is right."""
    for end in NAME_END.finditer(point):
        for start in NAME_START.finditer(point, 0, end.start()):
            before, name = point[: start.start()], point[start.start() : end.start()]
            if EARLIER_SOURCE.search(before):  # it was not a real one, and a later one does not excuse it
                return
            yield Reading(name, int(end["line"]), _joined(OPENING.sub("", before), point[end.end() :]))


def _joined(before: str, after: str) -> str:
    gap = "" if after.startswith((".", ",", ";")) else " "
    return one_line(BOLD.sub("", before.rstrip() + gap + after))
