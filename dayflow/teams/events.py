"""What a swarm streams. The last event is always SwarmDone, however the run ends."""

from dataclasses import dataclass

from dayflow.run.legs import Leg
from dayflow.teams.state import SwarmResult, Turn


@dataclass(frozen=True)
class SwarmStart:
    run: str
    members: tuple[str, ...]
    resumed: bool


@dataclass(frozen=True)
class TurnStart:
    number: int  # from 1, and on across a resume
    member: str


@dataclass(frozen=True)
class TurnEnd:
    number: int
    turn: Turn
    leg: Leg


@dataclass(frozen=True)
class SwarmHandoff:
    source: str
    target: str
    chosen: bool  # by the source, rather than next in turn


@dataclass(frozen=True)
class SwarmInterrupt:
    member: str
    question: str


@dataclass(frozen=True)
class SwarmDone:
    result: SwarmResult


SwarmEvent = SwarmStart | TurnStart | TurnEnd | SwarmHandoff | SwarmInterrupt | SwarmDone
