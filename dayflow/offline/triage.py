"""How the offline model reads one message: a few general rules, in place of a model's judgement.

1. Only the writer's own words count, not the thread quoted below them.
2. Mail from a list or a machine never needs a reply, whatever it asks.
3. Other mail does if a sentence asks for something, and is not just manners, and no reply is waived.
4. A date is a deadline when words like "by" or "due" lead up to it and the duty is the reader's.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from dayflow.offline import cues
from dayflow.offline.cues import plain
from dayflow.offline.dates import find_dates

LINE = 120  # characters in a gist
LEAD_UP = 60  # characters before a date in which to look for "by"

THREAD = re.compile(
    r"\n(?:On [^\n]{0,200}\n?[^\n]{0,100}wrote:|-{2,12} ?(?:Original|Forwarded) [Mm]essage|Begin forwarded"
    r"|From: [^\n]{0,200}\n(?:Sent|Date): |-- \n)"
)
QUOTED = re.compile(r"^>.*", re.MULTILINE)
# A full stop that ends no abbreviation, a blank line, a list item, or a line that starts afresh.
BREAK = re.compile(
    r"(?<=[.?!])(?<!\b[MD]r\.|\bMs\.|\.[mg]\.)(?<!\b(?:Mrs|Jan|Feb|Mar|Apr|Aug|Sep|Oct|Nov|Dec)\.)\s"
    r"|\n\s?\n|\n(?=[-*•] )"
)
GREETING = re.compile(r"(?:hi|hello|hey|dear|(?:good )?(?:morning|afternoon))\b[^,.!?]{0,30}[,.!] ?", re.I)
ASKING = re.compile(r"\?[!)]?$")


@dataclass(frozen=True)
class Reading:
    kind: str  # "request", "personal", "newsletter", "promotion" or "automated"
    gist: str  # the sentence that asks, or else the opening
    reply: str  # for a request: a reply that commits to nothing
    due: date | None  # the reader's deadline; never the end of a sale or the day of an event
    what: str  # the sentence that sets the deadline

    @property
    def needs_reply(self) -> bool:
        return self.kind == "request"


def triage(message: Mapping[str, Any], today: date) -> Reading:
    """Read a message. Any field may be missing; `today` stands in for a missing date."""
    sender, subject, body = (str(message.get(key) or "") for key in ("from", "subject", "body"))
    subject = " ".join(subject.split())
    own = QUOTED.sub("", THREAD.split("\n" + body.replace("\r\n", "\n"), maxsplit=1)[0])
    kind = _bulk_kind(sender, subject, own) or "personal"
    sentences = _sentences(own)
    opening = _line(sentences[0] if sentences else subject)
    if kind in ("newsletter", "promotion"):
        return Reading(kind, opening, "", None, "")

    # A reply's subject is somebody else's words.
    if not plain(subject).startswith((" re ", " fw ", " fwd ")):
        sentences.append(subject)
    ask = _ask(sentences) if kind == "personal" else ""
    due, what = _deadline(sentences, ask, _sent(message, today))
    if ask and message.get("answered") is not True:
        return Reading("request", _line(ask), _reply(ask), due, _line(what))
    return Reading(kind, opening, "", due, _line(what))


def _bulk_kind(sender: str, subject: str, body: str) -> str | None:
    """The kind of a message that no person wrote to this reader."""
    address = plain(sender.rpartition("<")[2].partition("@")[0])
    text = plain(f"{subject} {body}")
    listed = cues.LIST_ADDRESS.search(address) or cues.MAILING_LIST.search(text)
    robot = cues.ROBOT_ADDRESS.search(address)
    # A colleague may mention a discount. It takes a second sign to make an advertisement.
    if len(set(cues.SELLING.findall(text))) >= (1 if listed or robot else 2):
        return "promotion"
    if listed and not robot:
        return "newsletter"
    if robot or cues.MACHINE.search(text) or cues.AUTO_REPLY.match(text):
        return "automated"
    return None


def _sentences(text: str) -> list[str]:
    sentences = [" ".join(part.split()) for part in BREAK.split(text)]
    sentences = [sentence for sentence in sentences if sentence]
    if sentences and (greeting := GREETING.match(sentences[0])):
        sentences[0] = sentences[0][greeting.end() :]
    return [sentence for sentence in sentences if sentence and not sentence.endswith(",")]


def _ask(sentences: list[str]) -> str:
    """The first sentence that wants an answer, if any does."""
    if cues.NO_REPLY.search(plain(" ".join(sentences))):
        return ""
    for sentence in sentences:
        words = plain(sentence)
        asks = ASKING.search(sentence) or cues.ASKS.search(words) or cues.QUESTION.match(words)
        if asks and not cues.MANNERS.search(words):
            return sentence
    return ""


def _deadline(sentences: list[str], ask: str, sent: date) -> tuple[date | None, str]:
    """The reader's deadline and the sentence that sets it."""
    for sentence in sentences:
        words = plain(sentence)
        if sentence != ask and not cues.PRESSING.search(words):
            continue
        asks = sentence == ask or cues.ASKS.search(words)
        if not asks and (not cues.DUTY.search(words) or cues.NOT_YOURS.search(words)):
            continue
        for found in find_dates(sentence, sent):
            lead_up = plain(sentence[max(0, found.start - LEAD_UP) : found.start])
            if cues.BEFORE_DEADLINE.search(lead_up) or sentence[found.start :].lower().startswith("within"):
                return found.day, sentence
    return None, ""


def _sent(message: Mapping[str, Any], today: date) -> date:
    try:
        return date.fromisoformat(str(message.get("date"))[:10])
    except ValueError:
        return today


def _reply(ask: str) -> str:
    return "Thanks for your message. I'll look into it and come back to you."


def _line(text: str) -> str:
    return text if len(text) <= LINE else text[:LINE].rsplit(" ", 1)[0][: LINE - 1] + "…"
