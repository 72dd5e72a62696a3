"""One specialist for each range of the inbox, with a table between them and the brief.

Code splits the mail, so no context grows with the inbox. Every verdict is checked and stored as it
arrives, so none is paid for twice. Code writes the lists, and the large model only says where to start.
"""

from collections.abc import Sequence
from dataclasses import replace

from dayflow.brief.evidence import evidence_of
from dayflow.brief.findings import Findings
from dayflow.harness import collect, options
from dayflow.prompts import dated
from dayflow.proposals import queue
from dayflow.run import Run, failures
from dayflow.run.legs import LegFailed
from dayflow.shard import answers, coverage, lists, prompts, ranges, verdicts
from dayflow.shard.limits import Limits, likely_cost, side_by_side
from dayflow.sources.records import Message
from dayflow.sources.views import as_sent, message_view

AT_ONCE = 6  # each specialist is a process of its own
TRIES = 3  # for one message
FAN_OUT_SHARE = 0.9  # of the budget; the rest is held back for the synthesiser


async def find(run: Run) -> Findings:
    known = verdicts.load(run.store, run.settings, run.sources.inbox.items)
    fresh = [message for message in run.sources.inbox.items if message.id not in known]

    limits = Limits(run, AT_ONCE, run.settings.budget * FAN_OUT_SHARE)
    await side_by_side(triage(run, limits, shard, TRIES) for shard in ranges.split(fresh))

    # From here on the table is all that counts. It does not matter which run filled a row.
    table = verdicts.load(run.store, run.settings, run.sources.inbox.items)
    coverage.report(run, table, reused=len(known), failure=limits.failure)
    found = lists.gather(run, table)
    queue.propose_all(run, lists.writes(run, found))
    findings = lists.findings(found)
    return replace(findings, headline=await opening_line(run, lists.digest_for(findings, evidence_of(run))))


async def triage(run: Run, limits: Limits, shard: Sequence[Message], tries: int) -> None:
    """Store a verdict for each message that gets one. A failure here costs no other shard anything."""
    page = "\n".join(as_sent(message_view(message)) for message in shard)
    cost = likely_cost(run.settings.specialist_model, prompts.TRIAGE + page, len(shard))
    judged = await limits.attempt(cost, lambda budget: ask(run, shard, page, budget)) or set()

    # Asking again in halves also corners a message that makes its whole shard fail.
    if (skipped := [message for message in shard if message.id not in judged]) and tries > 1:
        await side_by_side(triage(run, limits, half, tries - 1) for half in ranges.halves(skipped))


async def ask(run: Run, shard: Sequence[Message], page: str, budget: float) -> set[str]:
    """One request: the page is in it, so there is no tool to call. Returns the ids that got a verdict."""
    async with run.leg(f"shard {len(run.bill.legs) + 1}", run.settings.specialist_model) as leg:
        agent = options(run, leg, system=prompts.TRIAGE, max_turns=2, budget=budget)
        agent = replace(
            agent,
            output_format={"type": "json_schema", "schema": prompts.SCHEMA},
            env=agent.env | prompts.READ_ONCE,
        )
        request = dated(prompts.PAGE.format(page=page), run.settings)
        answer = await collect(run, leg, request, agent)
        good = answers.checked(answer.structured, {message.id for message in shard})
        if not good:
            raise failures.bad_shape(leg, "it gave no verdict on its messages")
        verdicts.save(run, leg, good)
        return set(good)


async def opening_line(run: Run, digest: str) -> str:
    """The one part that needs the large model. Its digest has a fixed size, whatever the inbox's."""
    request = dated(digest, run.settings)
    try:
        async with run.leg("synthesiser", run.settings.model) as leg:
            if likely_cost(leg.model, prompts.HEADLINE + request) > run.bill.left:
                raise failures.out_of_budget(leg)
            agent = options(run, leg, system=prompts.HEADLINE, max_turns=1)
            agent = replace(agent, env=agent.env | prompts.READ_ONCE)
            return (await collect(run, leg, request, agent)).text
    except LegFailed as failure:
        if run.sources.messages and not run.trace.messages:
            raise  # no model has answered at all, as with a wrong key
        run.notes.append(f"The lists are whole, but the synthesiser wrote no opening line. {failure}")
        return ""
