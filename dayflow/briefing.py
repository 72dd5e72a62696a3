"""From settings to a checked brief: `await write_brief(Settings(engine="orch", inbox="large"))`."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from dayflow import checkout, checks, failures
from dayflow.brief import Brief
from dayflow.legs import LegFailed
from dayflow.offline import OfflineModel
from dayflow.run import Run, Watcher, start
from dayflow.settings import ENGINES, Settings

# Features that have their say on every brief, through `amend(run, brief) -> Brief`.
AMENDERS = ("dayflow.backlog.corrections", "dayflow.proposals")


async def write_brief(
    settings: Settings,
    *,
    watch: Watcher | None = None,
    ask: Callable[..., Awaitable[Any]] | None = None,
    model: OfflineModel | None = None,
) -> Brief:
    return await brief_of(Run(settings, watch=watch, ask=ask), model)


async def brief_of(run: Run, model: OfflineModel | None = None) -> Brief:
    """If no brief can be written, the result says why in `error`, and still holds the bill."""
    checkout.require(ENGINES[run.settings.engine], f"--engine {run.settings.engine}")
    with start(run, model):
        chooser = checkout.optional(ENGINES["auto"])
        run.label = chooser.engine_for(run) if chooser else run.settings.engine
        try:
            markdown = await checkout.require(ENGINES[run.label], run.label).write(run)
            headline, sections = checks.split(markdown)
            if not sections:
                run.reports["model's own"] = markdown
                raise _blame_last_leg(run)
        except LegFailed as failure:
            run.error = failure.code
            return replace(
                _outline(run), error=f"The {failure.leg.name} failed. {failure}", reports=run.reports
            )

        brief = checks.checked(run, _outline(run), headline, sections)
        for name in AMENDERS:
            if feature := checkout.optional(name):
                brief = feature.amend(run, brief)
        return brief


def _outline(run: Run) -> Brief:
    settings, messages = run.settings, run.sources.messages
    unavailable, notes = checks.gaps(run)
    notes += run.notes
    if settings.scope == "own" and not settings.live:
        notes.append(
            "Simple rules did this triage, not Claude. For Claude, set ANTHROPIC_API_KEY and add --live."
        )
    if settings.live and any(leg.cost_usd is None for leg in run.legs):
        notes.append("A model has no known price, so its cost is unknown and --budget may not have held.")
    return Brief(
        run=run.id,
        engine=run.label,
        day=settings.day,
        live=settings.live,
        legs=tuple(run.legs),
        seconds=run.seconds,
        total=len(messages),
        read=len(run.seen & messages.keys()),
        notes=tuple(notes),
        unavailable=unavailable,
        extra=run.extra,
    )


def _blame_last_leg(run: Run) -> LegFailed:
    leg = run.legs[-1]
    failure = failures.bad_shape(leg, "it has none of the brief's sections")
    leg.error, leg.problem = failure.code, str(failure)
    return failure
