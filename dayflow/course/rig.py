"""The process that checks a build exercise: the learner's file, wired to a scripted model."""

import asyncio
import inspect
import io
import json
import os
import runpy
import sys
import textwrap
import traceback
from collections import deque
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from dayflow.course.kit import Failed, expect, fail
from dayflow.course.watchdog import Watchdog
from dayflow.course.workshop import APP
from dayflow.offline import OfflineModel, Reply, Request

MAX_REQUESTS = 60  # in one scene


class Rig:
    def __init__(self, file: Path, verdict: Path, model: OfflineModel) -> None:
        self.file, self.verdict, self.model = file, verdict, model
        self.when = ""
        self.printed = Tail()
        self.watchdog = Watchdog(file.parent, self.stop)
        self.runner = asyncio.Runner()  # one loop throughout, as their own program would have
        self.scene("")

    @property
    def module(self) -> ModuleType:
        return import_module(self.file.stem)

    @property
    def requests(self) -> list[Request]:
        """All that the model was sent in this scene."""
        return [exchange.request for exchange in self.model.exchanges]

    @property
    def dollars(self) -> float:
        """What this scene's requests cost, by the endpoint's own count."""
        from dayflow.run.legs import price

        return sum(price(each.request.model, each.usage) or 0 for each in self.model.exchanges)

    def scene(self, when: str, decide: Callable[[Request], Reply] = lambda _: Reply("Hello.")) -> None:
        """Begin a scene. A failure in it is reported as "When {when}:"."""

        def bounded(request: Request) -> Reply:
            self.watchdog.feed()
            if len(self.model.exchanges) > MAX_REQUESTS:
                self.stop(
                    f"Your code made {MAX_REQUESTS} requests, and went on. Look for a loop with no end."
                )
            return decide(request)

        self.when, self.model.decide = when, bounded
        self.model.exchanges.clear()

    def stock(self, **shelves: object) -> None:
        """Replace the kitchen's data. A shelf that is left out cannot be read."""
        (self.file.parent / APP / "kitchen.json").write_text(json.dumps(shelves))

    def get(self, name: str) -> Any:
        expect(hasattr(self.module, name), f"Your file must define {name}, as the skeleton did.")
        return getattr(self.module, name)

    def call(self, name: str, *args: object, **more: object) -> Any:
        """Call a function of theirs, and see it to its end whether it is async or not."""
        return self.finish(self.get(name)(*args, **more))

    def raises(self, kind: type[Exception], name: str, *args: object) -> Exception:
        try:
            returned = self.call(name, *args)
        except NotImplementedError:  # it is a RuntimeError too
            raise
        except kind as error:
            return error
        fail(f"{name}() should raise {kind.__name__}. It returned {returned!r}.")

    def finish(self, result: Any) -> Any:
        self.watchdog.feed()
        return self.runner.run(result) if inspect.iscoroutine(result) else result

    def describe(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, Failed):
            return str(error)
        frames = traceback.extract_tb(error.__traceback__)
        last_line = "".join(traceback.format_exception_only(error))[:1000]
        if theirs := self.watchdog.where(frames):
            return f"Your code raised an exception.\n{theirs}{last_line}"
        return f"The check could not use what it got. Compare your code with the docstrings.\n{last_line}"

    def stop(self, saw: str, code: int = 1) -> NoReturn:
        """End the check, from any thread. Whatever the learner's code left running goes with it."""
        if code and self.when:
            saw = f"When {self.when}:\n{saw}"
        saw = "\n".join(_filled(line) for line in saw.rstrip().split("\n"))
        if code and (printed := self.printed.lines()):
            saw += f"\n\nThe last lines that it printed:\n{textwrap.indent(printed, '  ')}"
        self.verdict.write_text(saw, "utf-8", "backslashreplace")
        os._exit(code)


class Tail(io.StringIO):
    """Keeps the end of what is printed, so that a loop with no end fills no disk."""

    def __init__(self) -> None:
        super().__init__()
        self.kept: deque[str] = deque(maxlen=1000)

    def write(self, text: str) -> int:
        self.kept.extend(text)
        return len(text)

    def lines(self) -> str:
        return "\n".join("".join(self.kept.copy()).splitlines()[-8:])


def _filled(line: str) -> str:
    return line if line.startswith(" ") else textwrap.fill(line, 79, break_on_hyphens=False)


def judge(check: str, file: str, verdict: str) -> NoReturn:
    """The body of the process that checks a build exercise."""
    with OfflineModel() as model:
        os.environ.update(
            ANTHROPIC_BASE_URL=model.url,
            ANTHROPIC_API_KEY="offline",
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            CLAUDE_CODE_MAX_RETRIES="0",
        )
        rig = Rig(Path(file), Path(verdict), model)
        sys.path.insert(0, str(rig.file.parent))
        sys.stdout = rig.printed
        try:
            rig.stop(runpy.run_path(check)["check"](rig), code=0)
        except BaseException as error:  # the learner's code may raise anything, or call exit()
            rig.stop(rig.describe(error))
