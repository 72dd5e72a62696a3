"""An agent is a name, a prompt, some tools, and the agents that it may hand over to."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from anthropic.types import ToolParam

from dayflow.errors import UsageError
from dayflow.offline import OfflineModel
from dayflow.run import Run, start
from dayflow.settings import Settings
from dayflow.teams.filters import InputFilter, keep_all
from dayflow.tools import Tool

TRANSFER = "transfer_to_"


@dataclass(frozen=True)
class Handoff:
    to: str  # by name, so that two agents can each hand over to the other
    input_filter: InputFilter = keep_all


@dataclass(frozen=True)
class Agent:
    name: str
    instructions: str
    tools: Sequence[str | Tool] = ()  # names from the registry, or tools of your own
    handoffs: Sequence[str | Handoff] = ()
    description: str = ""  # what the others read when they choose whom to hand over to
    model: str | None = None  # the run's small model by default
    can_finish: bool = True  # in a swarm: whether it is offered swarm_done
    can_ask: bool = True  # in a swarm: whether it is offered ask_person

    def __post_init__(self) -> None:
        for name in (self.name, *(handoff.to for handoff in self.transfers.values())):
            if not re.fullmatch(r"[\w-]{1,50}", name, re.ASCII):
                raise UsageError(f"{name!r} cannot name an agent. Use up to 50 letters, digits, - and _.")

    @property
    def transfers(self) -> dict[str, Handoff]:
        """Its handoffs, by the name of the tool that makes each."""
        handoffs = (Handoff(each) if isinstance(each, str) else each for each in self.handoffs)
        return {TRANSFER + handoff.to: handoff for handoff in handoffs}

    def model_in(self, run: Run) -> str:
        return self.model or run.settings.specialist_model


def by_name(agents: Sequence[Agent]) -> dict[str, Agent]:
    team = {agent.name: agent for agent in agents}
    if not team or len(team) < len(agents):
        raise UsageError("A team needs at least one agent, and a different name for each.")
    return team


def transfer_tools(agent: Agent, team: dict[str, Agent], schema: dict[str, object]) -> list[ToolParam]:
    """To a model, a handoff is one more tool. No function stands behind it: the runner takes the call."""
    about = {name: member.description for name, member in team.items()}
    return [
        {
            "name": name,
            "description": f"Hand over to {handoff.to}. {about.get(handoff.to, '')}".strip(),
            "input_schema": schema,
        }
        for name, handoff in agent.transfers.items()
    ]


@contextmanager
def open_run(settings: Settings | None = None, *, model: OfflineModel | None = None) -> Iterator[Run]:
    """A run for a script of your own. By default it is offline, on the small sample."""
    with start(Run(settings or Settings(), label="team"), model) as run:
        yield run
