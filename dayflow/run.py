"""One run: its settings, its sources, its endpoint, and the record of what it did and spent."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from dayflow import checkout, config, failures, paths
from dayflow.endpoint import Endpoint, open_endpoint
from dayflow.errors import SourceError
from dayflow.legs import Leg, LegFailed
from dayflow.offline import OfflineModel
from dayflow.settings import Settings
from dayflow.sources import Sources
from dayflow.sources.records import Task

Watcher = Callable[[Leg, str, str], None]  # the leg; "start", "call" or "end"; and a detail


@dataclass(frozen=True)
class Call:
    """A tool call, and what the tool returned."""

    leg: str
    id: str
    tool: str
    args: dict[str, Any]
    returned: str


def result_text(content: Any) -> str:
    """A tool's result is a string, or a list of blocks."""
    if isinstance(content, list):
        return "".join(block.get("text", "") for block in content)
    return content if isinstance(content, str) else json.dumps(content)


def new_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


@dataclass
class Run:
    settings: Settings
    id: str = field(default_factory=new_id)
    label: str = ""  # the engine or command, for `dayflow runs`
    endpoint: Endpoint = field(init=False)
    watch: Watcher | None = None
    ask: Callable[..., Awaitable[Any]] | None = None  # puts a question to the person, if one is there

    legs: list[Leg] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)  # ids of the messages that reached a model
    reports: dict[str, str] = field(default_factory=dict)  # paid for, so shown even if the run then fails
    notes: list[str] = field(default_factory=list)  # for the reader of the brief
    extra: dict[str, Any] = field(default_factory=dict)  # more fields for the brief's JSON
    error: str | None = None
    timers: set[asyncio.Timeout] = field(default_factory=set)  # one for each leg under way
    began: float = field(default_factory=time.monotonic)

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.settings)

    @cached_property
    def folder(self) -> Path:
        """This run's private folder, for the harness's transcripts."""
        return paths.new_run_folder(self.settings.home, self.id)

    @property
    def store(self) -> Path:
        """Where this run keeps facts: tasks, proposals, verdicts."""
        return self.folder / "scratch.db" if self.settings.scratch else self.settings.store

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self.began, 3)

    @property
    def budget_left(self) -> float:
        return self.settings.budget - sum(leg.cost_usd or 0.0 for leg in self.legs)

    @cached_property
    def carried(self) -> tuple[Task, ...]:
        """The open tasks that earlier runs found in mail."""
        found = checkout.optional("dayflow.found")
        return found.carried(self) if found else ()

    def open_tasks(self) -> tuple[Task, ...]:
        return (self.sources.tasks.items if self.carried else self.sources.tasks.require()) + self.carried

    def missing(self) -> dict[str, SourceError]:
        """The sources that have nothing to give."""
        errors = {name: source.error for name, source in self.sources.by_name().items() if source.error}
        return {name: error for name, error in errors.items() if not (name == "tasks" and self.carried)}

    @asynccontextmanager
    async def leg(self, name: str, model: str) -> AsyncIterator[Leg]:
        """Open a leg's account, hold it to the time limit, and record how it ends."""
        leg = Leg(name, model, started=self.seconds)
        self.legs.append(leg)
        self._tell(leg, "start")
        timer = asyncio.timeout(self.settings.timeout)
        self.timers.add(timer)
        try:
            try:
                async with timer:
                    yield leg
            except TimeoutError:
                raise failures.out_of_time(leg, self.settings.timeout) from None
        except LegFailed as failure:
            leg.error, leg.problem = failure.code, str(failure)
            raise
        except asyncio.CancelledError:
            leg.error = "interrupted"
            raise
        finally:
            self.timers.remove(timer)
            leg.seconds = round(self.seconds - leg.started, 3)
            self._tell(leg, "end")

    def record_call(self, leg: Leg, id: str, tool: str, args: dict[str, Any], returned: str) -> None:
        self.calls.append(Call(leg.name, id, tool, args, returned))
        self._tell(leg, "call", f"{tool} {json.dumps(args, ensure_ascii=False)}")

    def delivered(self, content: Any) -> None:
        """Note the messages in the tool results that a model was sent. A cut result counts for none."""
        for block in () if isinstance(content, str) else content:
            with suppress(ValueError, LookupError, TypeError):
                envelope, _ = json.JSONDecoder().raw_decode(result_text(block["content"]))
                self.seen.update(message["id"] for message in envelope["data"]["messages"])

    def _tell(self, leg: Leg, event: str, detail: str = "") -> None:
        if self.watch:
            self.watch(leg, event, detail)


_current: ContextVar[Run] = ContextVar("run")


def current() -> Run:
    """The run that this task belongs to. Outside any, tools see the sources that `dayflow` would."""
    return _current.get(None) or Run(config.resolve())


@contextmanager
def within(run: Run) -> Iterator[Run]:
    token = _current.set(run)
    try:
        yield run
    finally:
        _current.reset(token)


@contextmanager
def start(run: Run, model: OfflineModel | None = None) -> Iterator[Run]:
    """Check the sources and the store before anything is spent; keep the record however the run ends."""
    history, trace = checkout.optional("dayflow.history"), checkout.optional("dayflow.trace")
    with within(run), open_endpoint(run.settings, model) as run.endpoint:
        run.sources.check()
        if history:
            history.check(run.settings)
        run.began = time.monotonic()
        try:
            yield run
        except (asyncio.CancelledError, KeyboardInterrupt):
            run.error = "interrupted"
            raise
        except Exception as error:
            run.error = getattr(error, "code", "failed")
            raise
        finally:
            if history and (run.legs or not run.error):
                history.record(run)
            if trace and run.calls:
                trace.save(run)
