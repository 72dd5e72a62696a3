"""The note as data. A model's draft is read once, and only points with a real source come out of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from dayflow.brief.lines import ALL_BOLD, FENCE
from dayflow.prep.citations import citation_in
from dayflow.text import as_markdown, one_line, words_of

BULLET = re.compile(r"[ \t]*(?:[-*+•–]|\d+[.)]) +(?:\[[ x]\] )?")
# A list item runs on into the lines below it that are indented, or that start in lower case.
ENTRY = re.compile(rf"{BULLET.pattern}.*(?:\n(?!{BULLET.pattern})(?:[ \t]+\S|[a-z]).*)*|.+")
NOTHING = re.compile(r"|(?:none|nothing|n a)(?: found| noted| open| yet)*")


@dataclass(frozen=True)
class Point:
    section: str
    text: str
    file: str  # within the notes folder
    line: int

    @property
    def source(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Draft:
    points: tuple[Point, ...] = ()
    faults: tuple[str, ...] = ()  # the lines that are not points, or whose source does not exist
    written: bool = True


def read_draft(text: str, notes: Path) -> Draft:
    section, points, faults = "Notes", [], []
    for entry in ENTRY.findall(text):
        line = " ".join(map(str.strip, entry.split("\n")))
        bullet = BULLET.match(line)
        if cited := citation_in(line[bullet.end() :] if bullet else line, notes):
            points.append(Point(section, cited.text, cited.file, cited.line))
        elif FENCE.match(line) or NOTHING.fullmatch(" ".join(words_of(line))):
            continue
        elif not bullet and (line[0] == "#" or line[-1] == ":" or ALL_BOLD.fullmatch(line)):
            section = one_line(line.strip("#*_: "))
        else:
            faults.append(line)
    return Draft(tuple(points), tuple(faults))


def by_section(points: Iterable[Point]) -> dict[str, list[Point]]:
    sections: dict[str, list[Point]] = {}
    for point in points:
        sections.setdefault(point.section, []).append(point)
    return sections


def markdown(title: str, points: Iterable[Point], caveats: Iterable[str]) -> str:
    """A model that has read a note may write an image or a link, so all its words are escaped."""
    parts = [f"# {as_markdown(title)}"]
    for section, listed in by_section(points).items():
        lines = [f"- {as_markdown(point.text)} ({as_markdown(point.source)})" for point in listed]
        parts += [f"## {as_markdown(section)}", "\n".join(lines)]
    return "\n\n".join([*parts, *(f"> {as_markdown(caveat)}" for caveat in caveats)]) + "\n"
