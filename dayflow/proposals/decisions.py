"""Deciding on a proposal. The decision, its entry in the log and its effect happen together or not at all."""

import json
import sqlite3
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from dayflow.errors import DayflowError, ToolError, UsageError
from dayflow.proposals import drafts, queue, tasks
from dayflow.proposals.queue import SCHEMA, Proposal
from dayflow.store import transaction
from dayflow.store.tasks import SCHEMA as TASKS
from dayflow.text import one_line
from dayflow.tools import validate

EDITABLE = {"add_task": ("title", "due", "priority"), "save_draft": ("body",)}


@dataclass(frozen=True)
class Decision:
    action: Literal["approve", "reject", "keep"]  # "keep" leaves it waiting
    reason: str | None = None
    args: dict[str, Any] | None = None  # from `edited()`, if the person changed it


class Overtaken(DayflowError):
    """Someone else decided on the proposal, or changed it, first."""

    def __init__(self, proposal: Proposal) -> None:
        what = (
            "edited while you looked at it" if proposal.status == "waiting" else f"already {proposal.status}"
        )
        super().__init__(f"{proposal.id} was {what}. See it with `dayflow review {proposal.id}`.")
        self.proposal = proposal


def decide(store: Path, seen: Proposal, decision: Decision, by: str = "review") -> Proposal:
    reason = one_line(decision.reason or "") or None
    with transaction(store, SCHEMA, TASKS) as db:
        # We hold the store's write lock. If it is still as the person saw it, nobody can get in between.
        proposal = _reread(db, seen)
        if proposal.status != "waiting" or proposal.args != seen.args:
            raise Overtaken(proposal)
        if decision.args and decision.args != proposal.args:
            proposal = _edit(db, proposal, decision.args, by)
        if decision.action == "approve":
            _apply(db, store, proposal)
            queue.settle(db, proposal, "applied", by, reason)
        elif decision.action == "reject":
            queue.settle(db, proposal, "rejected", by, reason)
        proposal = _reread(db, seen)
    if path := proposal.draft(store):
        drafts.publish(path)  # a file cannot be rolled back, so it stays hidden until after the commit
    return proposal


def _apply(db: sqlite3.Connection, store: Path, proposal: Proposal) -> None:
    if proposal.reply:
        name = f"{proposal.id}-{proposal.run[-4:]}"  # a new store starts again at p1
        path = drafts.path_for(store, proposal.scope, name, proposal.reply)
        drafts.stage(path, proposal.reply, proposal.args["body"])
        result = str(path.relative_to(store.parent))
    else:
        task = tasks.NewTask(**proposal.args)
        result = tasks.remember(db, task, proposal.scope, proposal.run, proposal.fingerprint)["id"]
    db.execute("UPDATE proposals SET result = ? WHERE number = ?", (result, proposal.number))


def edited(proposal: Proposal, changes: dict[str, Any]) -> dict[str, Any]:
    """The proposal's arguments with a person's changes, checked as a model's would be."""
    fields = EDITABLE[proposal.tool]
    if unknown := changes.keys() - fields:
        raise UsageError(f"{proposal.id} has no {min(unknown)!r} to edit. It has: {', '.join(fields)}.")
    try:
        return validate(proposal.tool, proposal.args | changes)[1].model_dump(mode="json")
    except ToolError as error:
        raise UsageError(f"That edit does not fit {proposal.id}. {error}") from error


def history(store: Path) -> list[dict[str, Any]]:
    """The log, oldest first."""
    with transaction(store, SCHEMA) as db:
        rows = db.execute(
            """SELECT 'p' || number AS id, scope, tool, decisions.* FROM decisions
               JOIN proposals ON number = proposal ORDER BY decisions.rowid"""
        )
        fields = ("id", "scope", "tool", "at", "action", "by", "reason")
        return [{name: row[name] for name in fields} | {"args": json.loads(row["args"])} for row in rows]


def _edit(db: sqlite3.Connection, proposal: Proposal, args: dict[str, Any], by: str) -> Proposal:
    db.execute("UPDATE proposals SET args = ? WHERE number = ?", (json.dumps(args), proposal.number))
    proposal = replace(proposal, args=args)
    queue.log(db, proposal, "edited", by)
    return proposal


def _reread(db: sqlite3.Connection, proposal: Proposal) -> Proposal:
    return queue.select(db, "number = ?", (proposal.number,))[0]
