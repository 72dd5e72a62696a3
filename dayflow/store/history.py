"""Past runs and their legs, in the store. No mail is kept here."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dayflow.run import Run
from dayflow.run.legs import Leg, total_cost
from dayflow.settings import Settings
from dayflow.store import Schema, now, transaction

SCHEMA = Schema(
    "history",
    (
        """CREATE TABLE runs (
            id TEXT PRIMARY KEY, ended TEXT NOT NULL, label TEXT NOT NULL, scope TEXT NOT NULL,
            day TEXT NOT NULL, live INTEGER NOT NULL, seconds REAL NOT NULL, error TEXT
        )""",
        """CREATE TABLE legs (
            run TEXT NOT NULL REFERENCES runs, position INTEGER NOT NULL,
            name TEXT NOT NULL, model TEXT NOT NULL, turns INTEGER NOT NULL, tool_calls INTEGER NOT NULL,
            input_tokens INTEGER NOT NULL, cache_write_tokens INTEGER NOT NULL,
            cache_read_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL,
            cost_usd REAL, started REAL NOT NULL, seconds REAL NOT NULL, error TEXT, problem TEXT,
            PRIMARY KEY (run, position)
        )""",
    ),
)


@dataclass(frozen=True)
class PastRun:
    id: str
    ended: str
    label: str
    scope: str
    day: str
    live: bool
    seconds: float
    error: str | None
    legs: tuple[Leg, ...]

    def as_json(self) -> dict[str, Any]:
        return {
            "run": self.id,
            "ended": self.ended,
            "engine": self.label,
            "scope": self.scope,
            "date": self.day,
            "live": bool(self.live),
            "cost_usd": total_cost(self.legs),
            "seconds": self.seconds,
            "error": self.error,
            "legs": [leg.as_json() for leg in self.legs],
        }


def check(settings: Settings) -> None:
    """Find a damaged or newer store before a run has spent anything."""
    with transaction(settings.store, SCHEMA):
        pass


def record(run: Run) -> None:
    """Recording a run again, as after a resume, replaces its record."""
    ended, settings, seconds = now(), run.settings, run.bill.seconds
    row = (run.id, ended, run.label, settings.scope, str(settings.day), settings.live, seconds, run.error)
    with transaction(settings.store, SCHEMA) as db:
        db.execute("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        db.execute("DELETE FROM legs WHERE run = ?", (run.id,))
        for position, leg in enumerate(run.bill.legs):
            values = {"run": run.id, "position": position, **leg.as_json()}
            db.execute(f"INSERT INTO legs ({', '.join(values)}) VALUES (:{', :'.join(values)})", values)


def recent(store: Path, limit: int, containing: str = "") -> list[PastRun]:
    """Newest first. `containing` is any part of a run's id."""
    with transaction(store, SCHEMA) as db:
        rows = db.execute(
            "SELECT * FROM runs WHERE instr(id, ?) ORDER BY rowid DESC LIMIT ?", (containing, limit)
        ).fetchall()
        return [PastRun(**row, legs=_legs(db, row["id"])) for row in rows]


def _legs(db: sqlite3.Connection, run_id: str) -> tuple[Leg, ...]:
    rows = db.execute("SELECT * FROM legs WHERE run = ? ORDER BY position", (run_id,))
    return tuple(Leg(**{name: row[name] for name in Leg.__dataclass_fields__}) for row in rows)
