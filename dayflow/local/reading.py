"""One message to one verdict. The model judges and quotes, and code does the rest."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pydantic import ValidationError

from dayflow.local import prompts
from dayflow.local.chat import Chat, Reply
from dayflow.local.deadlines import date_of
from dayflow.local.owner import Owner
from dayflow.local.prompts import Reading, Turn
from dayflow.run.legs import LegFailed
from dayflow.settings import Settings
from dayflow.shard.shapes import Deadline, Verdict
from dayflow.sources.records import Message
from dayflow.sources.views import as_sent
from dayflow.text import one_line, words_of

SURE = 0.75  # a "yes" counts from this probability. It was chosen on fixtures/local/tuning.json
LONGEST_SENTENCE = 160  # characters
UNWEIGHED = (
    "This server gives no probabilities, so every yes was taken at its word. Expect more false alarms."
)


@dataclass
class Reader:
    chat: Chat
    owner: Owner
    settings: Settings
    unweighed: bool = False  # whether a verdict came with no probability

    @cached_property
    def prefix(self) -> list[Turn]:
        return prompts.instructions(self.owner) + prompts.worked_examples(self.owner)

    async def verdict(self, message: Message, parts: Sequence[str]) -> Verdict:
        """`parts` is its body, in pieces that fit. A request in any of them makes it a request."""
        kinds, ask, deadlines = [], None, []
        for part in parts:
            turns = [*self.prefix, prompts.question(message, self.owner, part)]
            reply = await self.chat.ask(turns, Reading.model_json_schema())
            reading = self._parsed(reply)
            kinds.append(reading.kind)
            if ask is None and self._says_yes(reading, reply):
                ask = await self._request_in(part, turns + prompts.follow_up(reading, self.owner))
            if deadline := self._deadline(reading, message, part):
                deadlines.append(deadline)
        first, *more = dict.fromkeys(deadlines or [Deadline()])
        kind = kinds[0] if ask is None else "request"
        return Verdict(
            kind=kind, ask=ask or "", reply="", due=first.due, what=first.what, more_deadlines=tuple(more)
        )

    def _parsed(self, reply: Reply) -> Reading:
        try:
            return Reading.model_validate_json(reply.text)
        except ValidationError as error:
            problem = "The model's answer did not fit its schema. Try another --model, or update the server."
            raise LegFailed(self.chat.leg, "no_verdict", problem) from error

    def _says_yes(self, reading: Reading, reply: Reply) -> bool:
        """A small model leans towards yes, so a yes that it was unsure of is a no."""
        if reply.yes is None:
            self.unweighed = True
            return reading.needs_answer == "yes"
        return reply.yes >= SURE

    async def _request_in(self, body: str, turns: Sequence[Turn]) -> str:
        """The sentence that asks, in the sender's own words. Empty if the model names none of them."""
        choices = {as_sent(sentence): sentence for sentence in map(shortened, sentences_of(body))}
        if len(choices) < 2:
            return "".join(choices.values())
        reply = await self.chat.ask(turns, prompts.one_of(list(choices.values())))
        return choices.get(reply.text.strip(), "")

    def _deadline(self, reading: Reading, message: Message, body: str) -> Deadline | None:
        """Words that are not in the mail are an invention, often copied from a worked example."""
        if not quoted_from(f"{message.subject} {body}", reading.due):
            return None
        sent = message.date.date() if message.date else self.settings.day
        around = (shortened(each) for each in sentences_of(body) if quoted_from(each, reading.due))
        due = date_of(reading.due, sent, self.settings.date_order)
        return Deadline(due=due, what=next(around, one_line(reading.due)))


def sentences_of(body: str) -> list[str]:
    return [one_line(each) for each in re.split(r"(?<=[.?!])\s+|\n\s*\n|\n(?=>)", body) if each.strip()]


def shortened(sentence: str) -> str:
    return textwrap.shorten(sentence, LONGEST_SENTENCE, placeholder="…")


def quoted_from(text: str, quote: str) -> bool:
    """The model likes to start with "by", whatever the mail says."""
    words = " ".join(words_of(quote)).removeprefix("by ")
    return bool(words) and words in " ".join(words_of(text))
