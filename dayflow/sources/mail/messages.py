"""From a message's bytes to its record, and the record's id."""

import hashlib
from collections import Counter
from dataclasses import replace
from datetime import datetime

from dayflow.sources.mail import mime
from dayflow.sources.mail.headers import split
from dayflow.sources.mail.stored import CUT
from dayflow.sources.records import Message

BODY_LIMIT = 100_000  # characters


def parse(data: bytes, date: datetime | None, cut: bool) -> Message:
    headers, content = split(data)
    body = mime.body(headers, content)
    if cut or len(body) > BODY_LIMIT:
        body = body[:BODY_LIMIT] + CUT
    message_id = next(iter(headers.ids("message-id")), "")
    sender = headers.people("from") or headers.people("sender")
    subject = headers.text("subject")
    # Nothing here changes when a mail program flags, moves or compacts a message.
    identity = (message_id, sender, headers.raw("date")) if message_id else (sender, subject, body)
    return Message(
        id=_short(identity, date.timestamp() if date and not message_id else None),
        sender=sender,
        to=headers.people("to"),
        date=date,
        subject=subject,
        body=body,
        cc=headers.people("cc"),
        reply_to=headers.people("reply-to"),
        message_id=message_id,
        references=tuple(dict.fromkeys(headers.ids("references") + headers.ids("in-reply-to"))),
    )


class Inbox:
    def __init__(self) -> None:
        self.messages: dict[str, Message] = {}
        self.twins: Counter[str] = Counter()

    def add(self, message: Message) -> bool:
        """File a message under an id of its own. False if it only repeats one that is there."""
        while other := self.messages.get(message.id):
            if _same(message, other):
                self.messages[other.id] = replace(other, answered=other.answered or message.answered)
                return False
            if not message.message_id:  # two voicemail notices can match to the letter, and still be two
                self.twins[message.id] += 1
            message = replace(message, id=_short(message.id, message.fingerprint, self.twins[message.id]))
        self.messages[message.id] = message
        return True

    def newest_first(self) -> tuple[Message, ...]:
        """Mail with no date comes last."""
        return tuple(sorted(self.messages.values(), key=lambda one: -one.date.timestamp() if one.date else 0))


def _same(one: Message, other: Message) -> bool:
    """Some senders reuse a Message-ID, so the text must agree too. A list may add a tag and a footer."""
    return (
        one.message_id == other.message_id != ""
        and (one.subject in other.subject or other.subject in one.subject)
        and (one.body in other.body or other.body in one.body)
    )


def _short(*identity: object) -> str:
    return "m" + hashlib.sha256(ascii(identity).encode()).hexdigest()[:9]
