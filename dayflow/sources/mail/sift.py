"""Which stored messages are the inbox, and which of those the owner has answered."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from typing import Generic

from dayflow.errors import BadFile
from dayflow.settings import Settings
from dayflow.sources.mail import marks, quotes
from dayflow.sources.mail.headers import Headers, parse_date
from dayflow.sources.mail.messages import Inbox, parse
from dayflow.sources.mail.stored import Mark, Place, Stored
from dayflow.sources.records import Loaded, Message
from dayflow.text import count

COUNT_LIMIT = 200_000  # messages within the window

# The first that applies is the reason given.
REASONS = {
    Mark.DRAFT: "in drafts",
    Mark.SPAM: "spam",
    Mark.DELETED: "deleted",
    Mark.SENT: "from you",
    Mark.ARCHIVED: "archived",
}
UNKNOWN_LABELS = (
    "No Gmail label here is known to mean the inbox, so archived, deleted or sent mail may be included. "
    "Set the Google account's language to English and export again."
)


@dataclass(frozen=True)
class Candidate(Generic[Place]):
    place: Place
    date: datetime | None
    marks: set[Mark]
    cut: bool


@dataclass
class Tally:
    older: int = 0
    damaged: int = 0
    cut: int = 0
    reasons: Counter[str] = field(default_factory=Counter)

    def notes(self, settings: Settings) -> list[str]:
        notes = []
        if self.older:
            notes.append(
                f"Left out {count(self.older, 'message')} from before {settings.first_mail_day}. "
                "Use --since to go further back."
            )
        if self.reasons:
            reasons = ", ".join(f"{number:,} {reason}" for reason, number in self.reasons.most_common())
            notes.append(f"Left out {count(self.reasons.total(), 'message')}: {reasons}.")
        if self.damaged:
            notes.append(f"Skipped {count(self.damaged, 'message')} that could not be read.")
        if self.cut:
            notes.append(f"Read only the start of {count(self.cut, 'very large message')}.")
        return notes


def sift(
    listing: Iterable[Stored[Place]],
    fetch: Callable[[list[Place]], Iterable[bytes]],
    settings: Settings,
    older: int = 0,
) -> Loaded[Message]:
    """`fetch` yields the bytes at each place in turn, and none for a message that has gone."""
    tally = Tally(older)
    candidates, answered = _scan(listing, settings, tally)
    labels_known = any(Mark.INBOX in candidate.marks for candidate in candidates)
    wanted = []
    for candidate in candidates:
        if labels_known and Mark.LABELLED in candidate.marks:
            candidate.marks.add(Mark.ARCHIVED)
        if reason := next((REASONS[mark] for mark in REASONS if mark in candidate.marks), None):
            tally.reasons[reason] += 1
        else:
            wanted.append(candidate)

    inbox = Inbox()
    for candidate, data in zip(wanted, fetch([candidate.place for candidate in wanted]), strict=True):
        if not data:
            tally.damaged += 1
            continue
        date = candidate.date and candidate.date.astimezone(settings.zone)
        message = parse(data, date, candidate.cut)
        tally.cut += candidate.cut
        is_answered = Mark.ANSWERED in candidate.marks or message.message_id in answered
        if not inbox.add(replace(message, answered=is_answered)):
            tally.reasons["repeated"] += 1

    notes = tally.notes(settings)
    if any(Mark.LABELLED in candidate.marks for candidate in wanted):
        notes.append(UNKNOWN_LABELS)
    return Loaded(inbox.newest_first(), tuple(notes))


def _scan(
    listing: Iterable[Stored[Place]], settings: Settings, tally: Tally
) -> tuple[list[Candidate[Place]], set[str]]:
    """The messages within the window, and the ids that the owner answered, from headers alone."""
    first_day = settings.first_mail_day
    start = datetime.combine(first_day, time(), settings.zone) if first_day else None
    candidates: list[Candidate[Place]] = []
    answered: set[str] = set()
    for stored in listing:
        headers, arrived = stored.headers, stored.arrived
        in_sent_folder = stored.marks is not None and Mark.SENT in stored.marks
        if start and headers.is_long_before(start):
            tally.older += not in_sent_folder
            continue
        date = headers.date() or (parse_date(arrived) if isinstance(arrived, str) else arrived)
        if start and date and date < start:
            tally.older += not in_sent_folder
            continue
        if not headers:
            tally.damaged += not in_sent_folder
            continue
        found = marks.of_headers(headers) if stored.marks is None else set(stored.marks)
        if any(address.lower() in settings.me for _, address in headers.addresses("from")):
            found.add(Mark.SENT)
        if _is_an_answer(headers, found):
            answered.update(headers.ids("in-reply-to"), headers.ids("references"))
        if not in_sent_folder:
            candidates.append(Candidate(stored.place, date, found, stored.cut))
        if len(candidates) > COUNT_LIMIT:
            raise BadFile("too_large", f"Over {COUNT_LIMIT:,} messages to read. Give a later --since.")
    return candidates, answered


def _is_an_answer(headers: Headers, found: set[Mark]) -> bool:
    """A draft, a forward and an out-of-office notice all name the original, yet leave its sender waiting."""
    return (
        Mark.SENT in found
        and not found & {Mark.DRAFT, Mark.SPAM}
        and not quotes.is_forward(headers.text("subject"))
        and not headers.raw("auto-submitted").lower().startswith("auto")
    )
