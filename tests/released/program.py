"""A program for a37c01a, with an engine of its own. It runs unchanged on that commit and on this one."""

import asyncio
import dataclasses
import json
from datetime import date

from dayflow.backlog import answers, lists, verdicts
from dayflow.briefing import write_brief
from dayflow.legs import Leg, total_cost

from dayflow import agent, decisions, found, harness, proposals, tools
from dayflow.prompts import BRIEFER, dated
from dayflow.run import Run, start
from dayflow.settings import ENGINES, Settings

MAX_TURNS = 6


async def write(run):
    async with run.leg("mine", run.settings.model) as leg:
        options = harness.options(run, leg, system=BRIEFER, max_turns=MAX_TURNS, kinds=("read",))
        answer = await harness.collect(run, leg, dated("Write my brief.", run.settings), options)
    run.notes.append("Mine.")
    return answer.text


async def main():
    ENGINES["mine"] = "tests.released.program"
    brief = await write_brief(Settings(engine="mine"))
    assert (brief.engine, brief.error, brief.read) == ("mine", None, 5) and "Mine." in brief.notes

    with start(Run(Settings())) as run:
        text = await agent.write(run)
    assert "## Needs a reply" in text and "[m3]" in text
    assert run.seen == {"m1", "m2", "m3", "m4", "m5"} and run.seconds > 0 and not run.timers
    assert "read_inbox" in [call.tool for call in run.calls]
    assert abs(run.budget_left + total_cost(run.legs) - run.settings.budget) < 1e-9

    task = next(each for each in proposals.waiting(run.store) if each.tool == "add_task")
    edit = decisions.edited(task, {"title": "Mine"})
    assert decisions.decide(run.store, task, decisions.Decision("approve", args=edit)).result == "df1"
    assert [task.title for task in found.carried(Run(Settings()))] == ["Mine"]
    assert tools.dispatch("read_inbox", {"limit": True})["error"]["code"] == "bad_arguments"

    verdict = verdicts.Verdict("request", "Sign", "Yes.", date(2026, 3, 12), "Sign")
    row = {"id": "m3", "kind": "request", "ask": "Sign", "reply": "Yes.", "due": "2026-03-12"}
    assert answers.checked({"verdicts": [row], "rest": {}}, {"m3"}) == {"m3": verdict}
    assert dataclasses.asdict(dataclasses.replace(verdict, ask="Read"))["ask"] == "Read"
    verdicts.save(run, Leg("shard 1", "m"), {"m3": verdict})
    table = verdicts.load(run.store, run.settings, run.sources.inbox.items)
    assert lists.sections(run, lists.gather(run, table))["Deadlines"][0].startswith("2026-03-12: Sign")
    print(json.dumps(sorted(brief.needs_reply)))


if __name__ == "__main__":
    asyncio.run(main())
