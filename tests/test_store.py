import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from dayflow.store import Schema, StoreError, transaction

COUNTER = Schema("counter", ("CREATE TABLE counter (n INTEGER)", "INSERT INTO counter VALUES (0)"))


def value(path, schema=COUNTER):
    with transaction(path, schema) as db:
        return tuple(db.execute("SELECT * FROM counter").fetchone())


def test_many_writers_lose_no_update_even_on_a_new_store(home):
    def add_one(_):
        with transaction(home / "db", COUNTER) as db:
            db.execute("UPDATE counter SET n = ?", (db.execute("SELECT n FROM counter").fetchone()[0] + 1,))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_one, range(40)))
    assert value(home / "db") == (40,)


def test_a_failed_block_changes_nothing(home):
    with pytest.raises(KeyError), transaction(home / "db", COUNTER) as db:
        db.execute("UPDATE counter SET n = 9")
        raise KeyError
    assert value(home / "db") == (0,)


def test_a_new_step_migrates_and_older_code_then_refuses(home):
    value(home / "db")
    newer = Schema("counter", (*COUNTER.steps, "ALTER TABLE counter ADD unit TEXT DEFAULT 'mails'"))
    assert value(home / "db", newer) == (0, "mails")
    with pytest.raises(StoreError, match="newer Dayflow"):
        value(home / "db")


@pytest.mark.parametrize("damage", ["garbage", "newer"])
def test_an_unusable_store_stops_a_run_before_it_spends(cli, home, endpoint, damage):
    real, store = endpoint(), home / "dayflow.db"
    home.mkdir(parents=True)
    if damage == "garbage":
        store.write_text("not a database " * 20)
    else:
        sqlite3.connect(store).execute("PRAGMA user_version = 99").connection.close()
    before = store.read_bytes()
    result = cli("brief", "--engine", "loop", "--live")
    assert result.exit_code == 2 and str(store) in result.stderr
    assert not real.exchanges and store.read_bytes() == before


def test_runs_are_kept_with_their_legs_and_in_private(cli, brief, home):
    assert "No runs yet" in cli("runs").stdout
    good, bad = brief("--engine", "loop"), brief("--engine", "loop", "--fault", "400+1", code=1)
    listed = json.loads(cli("runs", "--format", "json").stdout)
    assert [(r["run"], r["legs"], r["error"]) for r in listed] == [
        (bad["run"], bad["legs"], "api_error"),
        (good["run"], good["legs"], None),
    ]
    assert good["run"] in cli("runs").stdout
    assert not any(path.stat().st_mode & 0o077 for path in (home, home / "dayflow.db"))
