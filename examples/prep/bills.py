"""Who spent what. The harness gives one bill for an agent and its subagents, and none for a server."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from dayflow.run import Run
from dayflow.run.legs import TOKEN_FIELDS, Leg, total_cost


def dayflows_results(run: Run) -> list[dict[str, Any]]:
    """The hooks see the subagents' tool calls as well as the outer agent's."""
    results = []
    for call in run.trace.calls:
        if call.tool in ("brief", "ask"):
            with suppress(ValueError):  # the harness's own words, as when the server has died
                results.append(json.loads(call.returned))
    return results


def dayflows_legs(results: Iterable[dict[str, Any]]) -> list[Leg]:
    return [Leg("Dayflow", **used) for result in results for used in result["usage"]]


def split(whole: Leg, folder: Path) -> tuple[Leg, list[Leg]]:
    """Each subagent's share is in its transcript. The rest is the outer agent's, so nothing goes missing."""
    subagents = []
    for transcript in folder.glob("harness/projects/*/*/subagents/*.jsonl"):
        if said := replies(transcript):
            subagents.append(leg := Leg("preparer", said[0]["model"], turns=len(said)))
            for reply in said:
                leg.bill(reply["usage"])
    turns = sum(len(replies(transcript)) for transcript in folder.glob("harness/projects/*/*.jsonl"))
    outer = replace(whole, turns=turns)
    for name in TOKEN_FIELDS:
        setattr(outer, name, getattr(whole, name) - sum(getattr(leg, name) for leg in subagents))
    theirs = total_cost(subagents)
    outer.cost_usd = None if whole.cost_usd is None or theirs is None else whole.cost_usd - theirs
    return outer, subagents


def replies(transcript: Path) -> list[dict[str, Any]]:
    """A reply has a line for each block, and the last has the final count. An error is "synthetic"."""
    lines = map(json.loads, transcript.read_bytes().splitlines())
    said = [line["message"] for line in lines if line["type"] == "assistant"]
    return list({reply["id"]: reply for reply in said if reply["model"] != "<synthetic>"}.values())
