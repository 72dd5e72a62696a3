"""The store: one SQLite file, which several runs may use at once.

Each feature keeps its tables in its own file, as a Schema. A schema's steps are its history: add a step
to change a table, and never edit an old one. The store remembers how many steps it has been through.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from dayflow.errors import DayflowError
from dayflow.settings import paths

VERSION = 1  # of the scheme above, in the file's header
WAIT_SECONDS = 30


@dataclass(frozen=True)
class Schema:
    name: str
    steps: tuple[str, ...]  # one SQL statement each


class StoreError(DayflowError):
    exit_code = 2


@contextmanager
def transaction(path: Path, *schemas: Schema) -> Iterator[sqlite3.Connection]:
    """All of the block takes effect, or none of it. Keep it short: other runs wait their turn."""
    paths.private_folder(path.parent)
    try:
        if not path.exists():
            path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            # IMMEDIATE takes the write lock now, so nothing changes between our reading and our writing.
            db.execute("BEGIN IMMEDIATE")
            _migrate(db, path, schemas)
            yield db
            db.execute("COMMIT")
    except (sqlite3.DatabaseError, PermissionError) as error:
        raise StoreError(
            f"Cannot use the store at {path}: {error}. "
            "If it is damaged, move it aside and Dayflow will start a new one."
        ) from error


def now() -> str:
    """The time, as every table writes it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def _migrate(db: sqlite3.Connection, path: Path, schemas: tuple[Schema, ...]) -> None:
    too_new = StoreError(f"The store at {path} was written by a newer Dayflow. Upgrade, and it will open.")
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise too_new
    if version == 0:
        db.execute("CREATE TABLE schemas (name TEXT PRIMARY KEY, steps INTEGER NOT NULL)")
        db.execute(f"PRAGMA user_version = {VERSION}")
    taken = dict(db.execute("SELECT name, steps FROM schemas"))
    for schema in schemas:
        done = taken.get(schema.name, 0)
        if done > len(schema.steps):
            raise too_new
        for number, step in enumerate(schema.steps[done:], done + 1):
            db.execute(step)
            db.execute("REPLACE INTO schemas VALUES (?, ?)", (schema.name, number))
