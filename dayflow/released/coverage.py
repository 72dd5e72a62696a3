from collections.abc import Collection

from dayflow.run import Run
from dayflow.shard.coverage import SKIPPED, account


def report(run: Run, judged: Collection[str], reused: int, failure: tuple[str, str] | None) -> None:
    account(run, judged, reused, dict.fromkeys(run.sources.messages, failure or SKIPPED))
