"""A store that a37c01a wrote opens whole, and each command gives every JSON field that it gave then."""

import json
import runpy
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from dayflow.checkout import FIXTURES

HERE = Path(__file__).parent
FIELDS = json.loads((HERE / "fields.json").read_text())
fields = runpy.run_path(str(HERE / "record.py"))["fields"]


@pytest.fixture
def old(home, cli):
    """The JSON of a command, on the old store."""
    home.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(home / "dayflow.db")) as db, db:
        db.executescript((HERE / "store.sql").read_text("utf-8"))
        # As if it were written here, and today: a checkpoint expires.
        here = (json.dumps(str(FIXTURES))[1:-1], time.time())
        db.execute("UPDATE swarms SET recipe = replace(recipe, '{FIXTURES}', ?), saved = ?", here)

    def run(command):
        result = cli(*command.split(), "--format", "json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return run


@pytest.mark.parametrize("command", FIELDS)
def test_every_json_field_is_still_given(old, command):
    assert set(FIELDS[command].split("|")) <= fields(old(command))


def test_its_proposals_and_decisions_stand_and_the_rest_can_be_decided(old):
    statuses = [each["status"] for each in old("review p1 p2 p3 p4 p5")["proposals"]]
    assert statuses == ["applied", "rejected", "waiting", "applied", "waiting"]
    (draft,) = old("review p3 --set body=Soon. --approve")["proposals"]
    assert Path(draft["draft"]).read_text().endswith("Soon.\n")
    actions = [each["action"] for each in old("review --log")["log"]]
    assert actions == ["approved", "approved", "rejected", "edited", "approved"]


def test_its_verdicts_corrections_and_tasks_reach_the_next_brief(old, cli):
    why = old("why m3")
    assert (why["last_brief"]["listed"], why["verdicts"][0]["due"]) == (True, "2026-03-12")
    brief = old("brief --engine auto")
    assert brief["verdicts"] == {"triaged": 0, "reused": 5, "unread": []}
    assert sorted(brief["needs_reply"]) == ["m1", "m2", "m3", "m5"]
    assert brief["proposals"] == {"waiting": 2} and "[df1]" in brief["brief"]
    assert cli("done", "df1").exit_code == 0
    assert "df1" not in json.dumps(json.loads(cli("tool", "read_tasks").stdout)["data"])


def test_its_runs_are_listed_and_its_swarm_goes_on(old):
    runs = old("runs")
    assert [run["engine"] for run in runs] == ["reply", "shard", "sdk"]
    assert runs[-1]["cost_usd"] == pytest.approx(0.0164557)
    done = old(f"resume {runs[0]['run']} --answer Boathouse")
    assert done["status"] == "done" and "Boathouse" in done["draft"]
    assert old("resume") == []
