"""One agent on the Agent SDK. The harness runs the loop; we choose what it may touch."""

from dayflow import prompts
from dayflow.brief.findings import Findings
from dayflow.brief.prose import findings_in
from dayflow.harness import collect, options
from dayflow.run import Run

MAX_TURNS = 30


async def find(run: Run) -> Findings:
    request = prompts.dated(prompts.BRIEF_REQUEST, run.settings)
    async with run.leg("agent", run.settings.model) as leg:
        agent = options(run, leg, system=prompts.BRIEFER, kinds=run.settings.kinds, max_turns=MAX_TURNS)
        answer = await collect(run, leg, request, agent)
        return findings_in(run, leg, answer.texts)
