"""A framework's own process. It reads one job a line, and writes the answers or the error."""

import asyncio
import gc
import importlib
import json
import sys
from typing import IO

from dayflow.arena.work import Team


async def serve(module: str, results: IO[str]) -> None:
    while line := await asyncio.to_thread(sys.stdin.readline):
        job = json.loads(line)
        team = Team(**job["team"])
        try:
            mechanism = getattr(importlib.import_module(f"dayflow.arena.{module}"), job["mechanism"])
            answers = [await mechanism(team, team.task(question)) for question in job["questions"]]
            result = json.dumps({"answers": answers})
        except Exception as error:  # a framework may raise anything
            result = json.dumps({"error": f"{type(error).__name__}: {error}"[:1000]})
        print(result, file=results, flush=True)


if __name__ == "__main__":
    results, sys.stdout = sys.stdout, sys.stderr  # what a framework prints is not a result
    gc.disable()  # the process is brief, and collecting slows its big imports
    asyncio.run(serve(sys.argv[1], results))
