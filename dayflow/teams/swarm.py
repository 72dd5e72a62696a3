"""A swarm: members take turns on one task, until one of them, a condition or a guard ends it."""

from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from anthropic import AsyncAnthropic
from opentelemetry.trace import TracerProvider

from dayflow import loop
from dayflow.errors import UsageError
from dayflow.run import Run
from dayflow.run.client import connect
from dayflow.run.legs import LegFailed
from dayflow.teams import spans
from dayflow.teams.agents import TRANSFER, Agent, by_name
from dayflow.teams.checkpoints import Checkpoint, hold
from dayflow.teams.events import (
    SwarmDone,
    SwarmEvent,
    SwarmHandoff,
    SwarmInterrupt,
    SwarmStart,
    TurnEnd,
    TurnStart,
)
from dayflow.teams.state import Status, SwarmResult, SwarmState, Turn
from dayflow.teams.termination import Termination
from dayflow.teams.toolbox import tools_of
from dayflow.teams.turns import offered_to, opening, take_turn

Events = AsyncGenerator[SwarmEvent, None]


class Stop(Exception):
    """A guard has fired. Its count only grows, so the run cannot be resumed."""

    def __init__(self, code: str, problem: str) -> None:
        super().__init__(problem)
        self.code = code


@dataclass(frozen=True)
class Swarm:
    members: Sequence[Agent]  # the first starts, and they go in this order unless one chooses the next
    termination: Termination | None = None
    name: str = "swarm"

    # The guards hold whatever the condition says.
    max_handoffs: int = 12  # changes of turn, chosen or not
    max_total_turns: int = 40  # requests, by all members, retries included
    max_total_tokens: int = 500_000

    durable: bool = True  # False keeps no checkpoints, so there is no resuming
    tracer_provider: TracerProvider | None = None  # OpenTelemetry's global one by default

    def __post_init__(self) -> None:
        for member in by_name(self.members).values():
            tools_of(member)  # find a misspelt name before anything is spent

    async def run(self, run: Run, task: str) -> SwarmResult:
        return await result_of(self.stream(run, task))

    async def resume(self, run: Run, answer: str | None = None) -> SwarmResult:
        return await result_of(self.stream_resume(run, answer))

    def stream(self, run: Run, task: str, context: Mapping[str, str] | None = None) -> Events:
        if not task.strip():
            raise UsageError("The task is empty. Say what the swarm is to do.")
        state = SwarmState(self.name, task, self.members[0].name, dict(context or {}))
        return self._events(run, lambda checkpoint: checkpoint.begin(state), resumed=False)

    def stream_resume(self, run: Run, answer: str | None = None) -> Events:
        """`run` comes from `reopen()`. A run that was killed or failed needs no answer."""
        members = by_name(self.members)
        return self._events(run, lambda checkpoint: checkpoint.restore(self.name, members, answer), True)

    async def _events(self, run: Run, load: Callable[[Checkpoint], SwarmState], resumed: bool) -> Events:
        with hold(run, self.durable) as checkpoint:
            async with connect(run.endpoint) as client:
                state = load(checkpoint)
                with spans.of_run(self.tracer_provider, run, state) as tracing:
                    yield SwarmStart(run.id, tuple(member.name for member in self.members), resumed)
                    try:
                        async with aclosing(self._turns(run, client, checkpoint, tracing)) as events:
                            async for event in events:
                                yield event
                        status: Status = "interrupted" if state.question else "done"
                        reason, problem, resumable = (
                            self._why_done(state) or "question",
                            None,
                            status != "done",
                        )
                    except (Stop, LegFailed) as stop:
                        status, reason, problem = "stopped", stop.code, str(stop)
                        resumable = isinstance(stop, LegFailed)
                    tracing.ended(status, reason)
            checkpoint.save({"done": None, "interrupted": "waiting", "stopped": reason}[status])
            turns, legs, resumable = tuple(state.turns), tuple(state.legs), resumable and checkpoint.kept
            yield SwarmDone(
                SwarmResult(run.id, status, reason, turns, legs, state.question, problem, resumable)
            )
            # Only now: a caller that dies while acting on the result can resume, and is given it again.
            if not resumable:
                checkpoint.discard()

    async def _turns(
        self, run: Run, client: AsyncAnthropic, checkpoint: Checkpoint, tracing: spans.Tracing
    ) -> Events:
        state, team = checkpoint.state, by_name(self.members)
        client = client.with_middleware(self._guard(checkpoint))
        while state.messages or not self._why_done(state):
            if not state.messages:  # or else this is a resume, inside a turn
                if state.turns:
                    yield self._hand_over(state, state.turns[-1])
                state.messages = [opening(state)]
            member, number = team[state.member], len(state.turns) + 1
            yield TurnStart(number, member.name)
            async with checkpoint.leg(member.name, member.model_in(run)) as leg:
                tools = offered_to(member, team)
                chat = loop.Conversation(run, client, leg, member.instructions, tools, state.messages)
                with tracing.turn(leg):
                    turn = await take_turn(chat, member, state, checkpoint.save)
            if turn is None:
                yield SwarmInterrupt(member.name, state.question or "")
                return
            state.turns.append(turn)
            state.messages = []
            checkpoint.save()
            yield TurnEnd(number, turn, leg)

    def _why_done(self, state: SwarmState) -> str | None:
        if state.messages or not state.turns:
            return None
        if state.turns[-1].finished:
            return "swarm_done"
        return self.termination.check(state) if self.termination else None

    def _hand_over(self, state: SwarmState, turn: Turn) -> SwarmHandoff:
        team = by_name(self.members)
        order = list(team)
        target = order[(order.index(turn.member) + 1) % len(order)]
        if turn.handoff_to is not None:
            target = turn.handoff_to
            if target not in team or TRANSFER + target not in team[turn.member].transfers:
                raise Stop("bad_handoff", f"The {turn.member} cannot hand over to {target!r}.")
        if state.handoffs >= self.max_handoffs:
            raise Stop("max_handoffs", f"The members had not finished after {state.handoffs} handoffs.")
        self._afford(state)
        state.member, state.handoffs = target, state.handoffs + 1
        return SwarmHandoff(turn.member, target, chosen=turn.handoff_to is not None)

    def _afford(self, state: SwarmState) -> None:
        if state.requests >= self.max_total_turns:
            raise Stop("max_total_turns", f"The members had not finished after {state.requests} requests.")
        if state.tokens >= self.max_total_tokens:
            raise Stop("max_total_tokens", f"The members had not finished after {state.tokens:,} tokens.")

    def _guard(self, checkpoint: Checkpoint) -> Any:
        """Middleware runs before each attempt, so the client's own retries cannot slip past the count."""

        async def count(request: Any, send: Any) -> Any:
            self._afford(checkpoint.state)
            checkpoint.state.requests += 1
            checkpoint.save()
            return await send(request)

        return count


async def result_of(events: Events) -> SwarmResult:
    (result,) = [event.result async for event in events if isinstance(event, SwarmDone)]
    return result
