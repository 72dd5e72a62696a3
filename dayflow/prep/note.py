"""The note as data. A model's draft is read once, and only points with a real source come out of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from dayflow.brief.lines import ALL_BOLD, FENCE
from dayflow.prep.citations import readings
from dayflow.prep.fence import within
from dayflow.text import as_markdown, one_line, words_of

BULLET = re.compile(r"[ \t]*(?:[-*+•–]|\d+[.)]) +(?:\[[ x]\] )?")
# A list item runs on into the lines below it that are indented, or that start in lower case.
ENTRY = re.compile(rf"{BULLET.pattern}.*(?:\n(?!{BULLET.pattern})(?:[ \t]+\S|[a-z]).*)*|.+")
NOTHING = re.compile(r"|(?:none|nothing|n a)(?: found| noted| open| yet)*")
MOST_READINGS = 50  # of one point, since each is a look at the disk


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
        if point := _point(section, line, notes):
            points.append(point)
        elif FENCE.match(line) or NOTHING.fullmatch(" ".join(words_of(line))):
            continue
        elif not BULLET.match(line) and (line[0] == "#" or line[-1] == ":" or ALL_BOLD.fullmatch(line)):
            section = one_line(line.strip("#*_: "))
        else:
            faults.append(line)
    return Draft(tuple(points), tuple(faults))


def _point(section: str, line: str, notes: Path) -> Point | None:
    bullet = BULLET.match(line)
    for each in islice(readings(line[bullet.end() :] if bullet else line), MOST_READINGS):
        if words_of(each.text) and (file := _cited(notes, each.name, each.line)):
            return Point(section, each.text, file, each.line)
    return None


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
