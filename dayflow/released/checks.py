"""The steps by which a model's Markdown was checked, each on its own."""

import re
from collections.abc import Collection
from dataclasses import replace

from dayflow.brief import Brief, Item
from dayflow.brief import gaps as brief_gaps
from dayflow.brief.assemble import assemble
from dayflow.brief.citations import Ids
from dayflow.brief.entries import entries_of
from dayflow.brief.evidence import evidence_of
from dayflow.brief.findings import Findings
from dayflow.brief.mail import unsourced
from dayflow.brief.outline import outline_of
from dayflow.brief.prose import TITLES, known_ids, read_brief
from dayflow.released.engines import as_text
from dayflow.run import Run
from dayflow.text import one_line

BULLET = re.compile(r"(?:[-*+•]|\d+[.)]) +")
CITED = re.compile(r"\[([^\[\]]+)\]")


def split(markdown: str) -> tuple[str, dict[str, list[str]]]:
    def cites(text: str) -> bool:
        return bool(CITED.search(text))

    outline = outline_of(markdown, TITLES, cites)
    return one_line(" ".join(outline.before)), {
        title: [entry.text for entry in entries_of(lines, cites) if cites(entry.text) or not entry.says_none]
        for title, lines in outline.parts.items()
    }


def cite(line: str, known: Collection[str]) -> tuple[Item, list[str]]:
    """Only one pair of brackets counts here."""
    line = one_line(line)
    *_, last = [0, *(found.start() for found in CITED.finditer(line))]
    words, ids = Ids(known).cited(line[last:])
    words, ids = (f"{line[:last]}{words}".strip(), ids) if ids else Ids(known).cited(line)
    invented = [id for id in ids if id not in known]
    warning = unsourced(words, invented).warning if invented else ""
    return Item(words, tuple(id for id in ids if id in known), warning), invented


def _brief(run: Run, draft: Brief, headline: str, lines: dict[str, list[str]]) -> Brief:
    findings = read_brief([as_text(headline, lines)], known_ids(run), run.settings.day)
    brief = assemble(draft, findings or Findings(), evidence_of(run))
    return replace(brief, notes=tuple(dict.fromkeys(brief.notes)))


def gaps(run: Run) -> tuple[tuple[str, ...], list[str]]:
    evidence = evidence_of(run)
    return brief_gaps.unavailable(evidence), list(brief_gaps.notes(evidence, Findings()))


checked = _brief
