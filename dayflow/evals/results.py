"""Many runs, summed up by engine. The result is the JSON of `dayflow eval`, and its text is drawn from it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from dayflow.evals.answers import Label
from dayflow.evals.intervals import across_mail, across_runs
from dayflow.evals.score import Miss
from dayflow.evals.sets import EvalSet
from dayflow.evals.trials import Trial
from dayflow.run.legs import total_cost

Json = dict[str, Any]

OFFLINE = "Offline scores measure the pipeline, not Claude: simple rules stood in for the model."


def results(evalset: EvalSet, trials: Sequence[Trial]) -> Json:
    settings, answers = evalset.settings, evalset.answers
    engines = dict.fromkeys(trial.engine for trial in trials)
    return {
        "set": {
            "name": evalset.name,
            "date": settings.day.isoformat(),
            "messages": len(evalset.messages),
            "needs_reply": len(answers.needs_reply),
            "deadlines": None if answers.deadlines is None else len(answers.deadlines),
            "labelled_by": answers.labelled_by,
        },
        "live": settings.live,
        "local": settings.local,
        "notes": {"offline": [OFFLINE], "live": [], "local": _models(trials)}[settings.mode],
        "cost_usd": total_cost(leg for trial in trials for leg in trial.brief.legs),
        "engines": [_engine(evalset, [t for t in trials if t.engine == engine]) for engine in engines],
    }


def _models(trials: Sequence[Trial]) -> list[str]:
    models = dict.fromkeys(leg.model for trial in trials for leg in trial.brief.legs)
    return [f"Local scores are those of {' and '.join(models) or 'no model'}, and say nothing about Claude."]


def _engine(evalset: EvalSet, trials: Sequence[Trial]) -> Json:
    figures = [_figures(trial, evalset.settings.local) for trial in trials]
    spreads = {name: across_runs(run[name] for run in figures) for name in figures[0]}
    if any(trial.brief.cost_usd is None for trial in trials):
        spreads["cost_usd"] = None
    recall, interval = spreads["recall"], None
    if recall and not evalset.repetitive:
        interval = across_mail(recall.mean, len(evalset.answers.needs_reply))
    counted = Counter(miss for trial in trials for miss in trial.score.misses)
    return {
        "engine": trials[0].engine,
        **{name: spread and spread.mean for name, spread in spreads.items()},
        "ranges": {name: spread and [spread.low, spread.high] for name, spread in spreads.items()},
        "recall_interval": interval,
        "misses": [_miss(evalset, miss) | {"runs": runs} for miss, runs in counted.items()],
        "categories": _categories(evalset, counted, len(trials)),
        "runs": [
            {"run": trial.brief.run, **run, "error": _trouble(trial)}
            for trial, run in zip(trials, figures, strict=True)
        ],
    }


def _figures(trial: Trial, local: bool) -> dict[str, float | None]:
    scores = {name: value for name, value in vars(trial.score).items() if name != "misses"}
    own_time = {"server_seconds": trial.brief.extra.get("server_seconds")} if local else {}
    return scores | {"cost_usd": trial.brief.cost_usd, "seconds": trial.brief.seconds} | own_time


def _trouble(trial: Trial) -> str | None:
    """Why there was no brief, or why it lacked something."""
    failed = (f"Its {leg.name} leg failed. {leg.problem}" for leg in trial.brief.legs if leg.error)
    return trial.brief.error or next(failed, None)


def _miss(evalset: EvalSet, miss: Miss) -> Json:
    message = evalset.messages.get(miss.id)
    about = {"from": message.sender if message else "", "subject": message.subject if message else ""}
    return asdict(miss) | about | evalset.answers.labels.get(miss.id, Label()).model_dump()


def _categories(evalset: EvalSet, counted: Counter[Miss], runs: int) -> list[Json]:
    """For each kind of mail, how many misses a run has on average."""
    category_of = {id: label.category for id, label in evalset.answers.labels.items() if label.category}
    kinds = Counter[tuple[str | None, str]]()
    for miss, times in counted.items():
        kinds[category_of.get(miss.id), miss.kind] += times
    requests = Counter(map(category_of.get, evalset.answers.needs_reply))
    dated = ("missed_deadline", "wrong_date", "false_deadline")
    return [
        {
            "category": name,
            "messages": messages,
            "needs_reply": requests[name],
            "missed": kinds[name, "missed"] / runs,
            "false_alarms": kinds[name, "false_alarm"] / runs,
            "deadline_misses": sum(kinds[name, kind] for kind in dated) / runs,
        }
        for name, messages in sorted(Counter(category_of.values()).items())
    ]
