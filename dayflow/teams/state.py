"""All that a swarm knows. It is plain data, so a checkpoint is just this, as JSON."""

from dataclasses import dataclass, field
from typing import Any, Literal

from dayflow.run.legs import Leg, total_cost

Status = Literal["done", "interrupted", "stopped"]


@dataclass(frozen=True)
class Turn:
    """One member's finished turn, however many requests it took."""

    member: str
    output: str
    handoff_to: str | None = None  # if it chose who goes next
    finished: bool = False  # it called swarm_done


@dataclass
class SwarmState:
    swarm: str
    task: str
    member: str  # whose turn it is
    context: dict[str, str] = field(default_factory=dict)  # the caller's own, for use after a resume
    turns: list[Turn] = field(default_factory=list)
    answers: list[tuple[str, str]] = field(default_factory=list)  # the person's, each after its question

    handoffs: int = 0
    requests: int = 0  # every one that was sent, even if it failed
    tokens: int = 0

    messages: list[Any] = field(default_factory=list)  # of the turn under way
    question: str | None = None  # that the person has yet to answer

    legs: list[Leg] = field(default_factory=list)
    seconds: float = 0.0
    trace: dict[str, str] = field(default_factory=dict)  # joins the spans of a resume to the first ones


@dataclass(frozen=True)
class SwarmResult:
    run: str
    status: Status
    reason: str  # a short code: "swarm_done", a condition's name, "question", a guard's name or a leg's error
    turns: tuple[Turn, ...]
    legs: tuple[Leg, ...]
    question: str | None = None  # if interrupted
    problem: str | None = None  # if stopped: the cause and the cure, for a person
    resumable: bool = False

    @property
    def output(self) -> str:
        return self.turns[-1].output if self.turns else ""

    @property
    def cost_usd(self) -> float | None:
        return total_cost(self.legs)
