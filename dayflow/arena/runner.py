"""Runs trials. Each framework gets a process of its own, which inherits none of the user's settings."""

import asyncio
import json
import os
import site
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from dayflow import checkout
from dayflow.arena.endpoint import ArenaEndpoint
from dayflow.arena.entries import Framework
from dayflow.arena.trials import Result, Trial, audit

TRIAL_SECONDS = 180
QUIET = {
    "NO_PROXY": "*",  # with no variable set, clients fall back on the system's proxy
    "PYTHON_DOTENV_DISABLED": "1",
    "OTEL_SDK_DISABLED": "true",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}
Watch = Callable[[Result], None]


async def run(trials: Iterable[Trial], watch: Watch = lambda result: None) -> dict[Trial, Result]:
    results: dict[Trial, Result] = {}
    queues: dict[Framework, list[Trial]] = {}
    for trial in dict.fromkeys(trials):
        queues.setdefault(trial.framework, []).append(trial)
    cores = asyncio.Semaphore(os.cpu_count() or 1)

    def record(result: Result) -> None:
        results[result.trial] = result
        watch(result)

    async def in_turn(queue: list[Trial]) -> None:
        async with cores:
            while queue:  # again, if a trial took the process down with it
                await work_through(queue, record)

    async with asyncio.TaskGroup() as group:
        for queue in queues.values():
            group.create_task(in_turn(queue))
    return results


async def work_through(queue: list[Trial], record: Watch) -> None:
    scratch = tempfile.TemporaryDirectory(prefix="dayflow-arena-", ignore_cleanup_errors=True)
    with scratch as home, ArenaEndpoint() as endpoint:
        worker = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "dayflow.arena.worker", queue[0].framework.module),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            cwd=home,
            env=environment(home),
        )
        try:
            while queue:
                trial = queue.pop(0)
                try:
                    async with asyncio.timeout(TRIAL_SECONDS):
                        record(await ask(worker, endpoint, trial))
                except TimeoutError:
                    return record(Result(trial, error=f"It did not finish in {TRIAL_SECONDS} seconds."))
                except (ConnectionError, json.JSONDecodeError):
                    return record(Result(trial, error="Its process ended without a result."))
        finally:
            with suppress(ProcessLookupError):
                worker.kill()  # it holds nothing worth saving, and frameworks are slow to exit
            await worker.wait()


async def ask(worker: asyncio.subprocess.Process, endpoint: ArenaEndpoint, trial: Trial) -> Result:
    assert worker.stdin and worker.stdout
    team = asdict(trial.team(endpoint.url))
    job = {"mechanism": trial.mechanism, "team": team, "questions": trial.questions}
    worker.stdin.write(f"{json.dumps(job)}\n".encode())
    outcome = json.loads(await worker.stdout.readline())
    exchanges, answers = tuple(endpoint.take()), tuple(outcome.get("answers", ()))
    return Result(trial, exchanges, answers, outcome.get("error") or audit(trial, exchanges, answers))


def environment(home: str) -> dict[str, str]:
    """Only what Python needs to start. No key, endpoint, proxy or tracing setting is on this list."""
    kept = {
        name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH", "SYSTEMROOT") if name in os.environ
    }
    paths = [str(checkout.ROOT), *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    python = {
        "PYTHONPATH": os.pathsep.join(str(Path(path).absolute()) for path in paths),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONUTF8": "1",
    }
    return kept | python | QUIET | dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "DAYFLOW_HOME"), home)
