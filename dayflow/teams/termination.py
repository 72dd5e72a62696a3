"""When a swarm has done enough. Conditions are asked after each turn, and combine with | and &.

A condition keeps nothing between calls. It reads the state, so it holds across a resume.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass

from dayflow.teams.state import SwarmState

CLAUSE_END = re.compile(r"[.,;:!?\n]")
NEGATION = re.compile(r"(?i)\b(?:not|never|no|cannot|nor|neither|without|until|unless)\b|n['’]t\b")


class Termination(ABC):
    @abstractmethod
    def check(self, state: SwarmState) -> str | None:
        """The reason to end now, or None to go on."""

    def __or__(self, other: "Termination") -> "Termination":
        return FunctionTermination(lambda state: self.check(state) or other.check(state))

    def __and__(self, other: "Termination") -> "Termination":
        def both(state: SwarmState) -> str | None:
            first, second = self.check(state), other.check(state)
            return f"{first} & {second}" if first and second else None

        return FunctionTermination(both)


@dataclass(frozen=True)
class FunctionTermination(Termination):
    """Your own condition, without a subclass. The function returns a reason, or just True."""

    function: Callable[[SwarmState], str | bool | None]

    def check(self, state: SwarmState) -> str | None:
        reason = self.function(state)
        return "condition" if reason is True else reason or None


@dataclass(frozen=True)
class MaxTurnsTermination(Termination):
    max_turns: int  # members' turns, not requests

    def check(self, state: SwarmState) -> str | None:
        return "max_turns" if len(state.turns) >= self.max_turns else None


@dataclass(frozen=True)
class TokenBudgetTermination(Termination):
    max_tokens: int

    def check(self, state: SwarmState) -> str | None:
        return "token_budget" if state.tokens >= self.max_tokens else None


@dataclass(frozen=True)
class HandoffToTermination(Termination):
    target: str  # need not be a member: "human", say

    def check(self, state: SwarmState) -> str | None:
        return "handoff_to" if any(turn.handoff_to == self.target for turn in state.turns) else None


@dataclass(frozen=True)
class TextMentionTermination(Termination):
    """A member said these whole words, in this case, and did not negate them earlier in the clause."""

    text: str
    sources: Collection[str] | None = None  # whose word counts; anyone's by default
    whole_line: bool = False  # stricter: the words must be alone on their line

    def check(self, state: SwarmState) -> str | None:
        turns = (turn for turn in state.turns if self.sources is None or turn.member in self.sources)
        return "text_mention" if any(self._said_in(turn.output) for turn in turns) else None

    def _said_in(self, output: str) -> bool:
        if self.whole_line:
            return self.text in map(str.strip, output.splitlines())
        return any(
            not NEGATION.search(CLAUSE_END.split(output[: found.start()])[-1])
            for found in re.finditer(rf"(?<![\w-]){re.escape(self.text)}(?!\w)", output)
        )
