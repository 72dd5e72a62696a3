from collections.abc import Sequence

from dayflow.brief import Item, gaps
from dayflow.brief.assemble import LONGEST_HEADLINE
from dayflow.brief.evidence import evidence_of
from dayflow.released import engines
from dayflow.run import Run
from dayflow.shard import lists
from dayflow.text import one_line

Sections = dict[str, list[str]]
Finding = lists.Triaged


def sections(run: Run, found: Sequence[Finding]) -> Sections:
    return engines.lines_of(run, lists.findings(found, run.settings.day))


def digest(run: Run, sections: Sections) -> str:
    items = {title: [Item(line) for line in lines] for title, lines in sections.items()}
    unread = len(run.sources.messages) - len(run.trace.messages)
    return lists.digest_of(items, unread, gaps.unavailable(evidence_of(run)))


def as_markdown(headline: str, sections: Sections) -> str:
    folded = {title: list(map(one_line, lines)) for title, lines in sections.items()}
    return engines.as_text(one_line(headline)[:LONGEST_HEADLINE], folded)
