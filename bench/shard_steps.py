"""Where the shard engine's gain comes from: one change at a time, on the large sample, offline."""

import asyncio
import tempfile
from collections.abc import Sequence
from pathlib import Path

from dayflow import orchestrate
from dayflow.brief.items import label, sender_of
from dayflow.engines import write_brief
from dayflow.offline import reporting, server
from dayflow.run import Run, start
from dayflow.run.legs import Leg, total_cost
from dayflow.settings import Settings
from dayflow.shard import engine, lists, ranges, verdicts
from dayflow.shard.limits import Limits, side_by_side


async def shards_without_lists(settings: Settings) -> Sequence[Leg]:
    """The step between the two engines: `orch`, with shards in place of its inbox specialist."""
    with start(Run(settings)) as run:
        messages, limits = run.sources.inbox.items, Limits(run, engine.AT_ONCE, settings.budget)
        _, calendar, tasks = await asyncio.gather(
            side_by_side(engine.triage(run, limits, part, engine.TRIES) for part in ranges.split(messages)),
            orchestrate.run_specialist(orchestrate.SPECIALISTS[1], run),
            orchestrate.run_specialist(orchestrate.SPECIALISTS[2], run),
        )
        inbox: reporting.Report = {"NEEDS_REPLY": [], "DEADLINES": []}
        for found in lists.gather(run, verdicts.load(run.store, settings, messages)):
            mail, said = found.message, found.verdict
            if said.needs_reply:
                sender = sender_of(mail)
                inbox["NEEDS_REPLY"].append([mail.id, sender, mail.subject, said.ask, said.reply])
            for deadline in said.deadlines:
                inbox["DEADLINES"].append([mail.id, str(deadline.due), f"{deadline.what} ({label(mail)})"])
        run.reports = {"inbox": reporting.as_text(inbox), "calendar": calendar, "tasks": tasks}
        await orchestrate.fan_in(run)
        return run.bill.legs


def waiting(legs: Sequence[Leg]) -> float:
    """Seconds that --pace would wait: the slowest of the legs that run at once, and then the last leg."""

    def paced(leg: Leg) -> float:
        small = "haiku" in leg.model
        rate = server.SMALL_MODEL_TOKENS_PER_SECOND if small else server.LARGE_MODEL_TOKENS_PER_SECOND
        return leg.turns * server.SECONDS_PER_REQUEST + leg.output_tokens / rate

    return max(map(paced, legs[:-1]), default=0.0) + paced(legs[-1])


async def steps(home: Path) -> dict[str, Sequence[Leg]]:
    def settings(engine: str) -> Settings:
        return Settings(engine=engine, inbox="large", home=home, scratch=True)

    return {
        "one agent (sdk)": (await write_brief(settings("sdk"))).legs,
        "+ routing (orch)": (await write_brief(settings("orch"))).legs,
        "+ parallel shards": await shards_without_lists(settings("shard")),
        "+ code writes lists (shard)": (await write_brief(settings("shard"))).legs,
    }


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        measured = asyncio.run(steps(Path(folder)))
    rows = [(name, total_cost(legs) or 0.0, waiting(legs)) for name, legs in measured.items()]
    dollars_saved, seconds_saved = rows[0][1] - rows[-1][1], rows[0][2] - rows[-1][2]
    print(f"{'step':28}{'dollars':>9}{'of saving':>11}{'seconds':>10}{'of saving':>11}")
    for before, (name, dollars, seconds) in zip([None, *rows], rows, strict=False):
        cheaper = f"{(before[1] - dollars) / dollars_saved:.0%}" if before else ""
        faster = f"{(before[2] - seconds) / seconds_saved:.0%}" if before else ""
        print(f"{name:28}{f'${dollars:.4f}':>9}{cheaper:>11}{seconds:10.1f}{faster:>11}".rstrip())
    print("Offline estimates. Seconds are the model's alone, worked out as --pace would.")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
