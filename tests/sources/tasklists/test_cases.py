import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "cases" / "tasks"
CASES = json.loads((FOLDER / "expected.json").read_bytes())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_case(cli, case):
    options = ["--tasks", FOLDER / case["file"], "--date", case["today"], "--tz", case["tz"]]
    tasks = json.loads(cli("tool", "read_tasks", *options).stdout)["data"]["tasks"]
    assert len(tasks) == len(case["expect"])
    assert {task["title"]: task["due"] for task in tasks} == {t["title"]: t["due"] for t in case["expect"]}
