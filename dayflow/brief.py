"""A brief as data. A model's Markdown is taken apart into plain text, and never shown as it came."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from dayflow.legs import Leg, total_cost
from dayflow.text import as_markdown, one_line

# Each section, and the source that it is written from.
SECTIONS = {"Schedule": "calendar", "Needs a reply": "inbox", "Deadlines": "inbox", "Tasks": "tasks"}
MOST_SHOWN = 30  # items in a section; the JSON has them all
OFFLINE = "Offline run: simple rules stood in for the model, and tokens and dollars are estimates."


@dataclass(frozen=True)
class Item:
    text: str
    cites: tuple[str, ...] = ()  # ids that exist
    warning: str = ""


@dataclass(frozen=True)
class Brief:
    run: str
    engine: str
    day: date
    live: bool
    legs: tuple[Leg, ...]
    seconds: float
    total: int  # messages in the inbox
    read: int  # messages that reached a model
    sections: Mapping[str, tuple[Item, ...]] = field(default_factory=dict)
    headline: str = ""
    notes: tuple[str, ...] = ()
    unavailable: tuple[str, ...] = ()
    invented: tuple[str, ...] = ()  # ids that were cited and do not exist
    error: str | None = None  # why there is no brief
    reports: Mapping[str, str] = field(default_factory=dict)  # what there is instead
    extra: Mapping[str, Any] = field(default_factory=dict)  # more fields for the JSON

    @property
    def title(self) -> str:
        what = "No brief" if self.error else "Morning brief"
        return f"{what} for {self.day:%A} {self.day.day} {self.day:%B %Y}"

    @property
    def cost_usd(self) -> float | None:
        return total_cost(self.legs)

    @property
    def needs_reply(self) -> list[str]:
        return list(dict.fromkeys(id for item in self.sections.get("Needs a reply", ()) for id in item.cites))

    @property
    def deadlines(self) -> list[dict[str, str | None]]:
        return [
            {"id": id, "date": found[0] if (found := re.search(r"\d{4}-\d\d-\d\d", item.text)) else None}
            for item in self.sections.get("Deadlines", ())
            for id in item.cites
        ]

    @property
    def caveats(self) -> tuple[str, ...]:
        """The notes, and for an offline run the reminder that it is one."""
        return self.notes if self.live else (*self.notes, OFFLINE)

    def shown(self) -> Iterator[tuple[str, tuple[Item, ...], str]]:
        """For every format alike: a heading, its items, and a last line if it needs one."""
        for name, report in self.reports.items():
            lines = (line.removeprefix("- ") for line in report.split("\n") if line.strip())
            yield f"The {name} report", tuple(Item(one_line(line)) for line in lines), ""
        for title, items in self.sections.items():
            if len(items) > MOST_SHOWN:
                rest = f"And {len(items) - MOST_SHOWN:,} more. --format json lists them all."
                yield title, items[:MOST_SHOWN], rest
            elif items:
                yield title, items, ""
            elif SECTIONS[title] in self.unavailable:
                yield title, (), f"Unavailable: see the note on the {SECTIONS[title]}."
            elif SECTIONS[title] == "inbox" and self.read < self.total:
                yield title, (), "Nothing in the mail that was read."
            else:
                yield title, (), "Nothing."

    def as_markdown(self) -> str:
        blocks = [f"# {self.title}", as_markdown(self.headline)]
        for title, items, last in self.shown():
            blocks += [f"## {title}", "\n".join(map(_markdown_item, items)), last]
        blocks += [f"> {as_markdown(note)}" for note in self.caveats]
        return "\n\n".join(filter(None, blocks)) + "\n"

    def as_json(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "engine": self.engine,
            "date": self.day.isoformat(),
            "live": self.live,
            "brief": self.as_markdown(),
            "needs_reply": self.needs_reply,
            "deadlines": self.deadlines,
            "sections": {
                title: [{"text": i.text, "cites": list(i.cites), "warning": i.warning or None} for i in items]
                for title, items in self.sections.items()
            },
            "unavailable": list(self.unavailable),
            "invented": list(self.invented),
            "notes": list(self.notes),
            "inbox": {"total": self.total, "read": self.read},
            "error": self.error,
            "reports": dict(self.reports),
            "cost_usd": self.cost_usd,
            "seconds": self.seconds,
            "legs": [leg.as_json() for leg in self.legs],
            **self.extra,
        }


def _markdown_item(item: Item) -> str:
    cites = f" [{as_markdown(', '.join(item.cites))}]" if item.cites else ""
    warning = f" — **{as_markdown(item.warning)}**" if item.warning else ""
    return f"- {as_markdown(item.text)}{cites}{warning}"
