from typing import Any

from dayflow import harness
from dayflow.run import Run
from dayflow.run.legs import Leg
from dayflow.run.stream import Stream


class Tally(Stream):
    def __init__(
        self, run: Run, leg: Leg, result: Any = None, text: str = "", *args: Any, **named: Any
    ) -> None:
        super().__init__(run.trace, leg, result, [text] if text else [], *args, **named)
        self.run = run

    @property
    def text(self) -> str:
        return self.texts[-1] if self.texts else ""


def answer_from(tally: Tally) -> harness.Answer:
    return harness.outcome(tally)
