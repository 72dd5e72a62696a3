import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "cases" / "calendar"
CASES = json.loads((FOLDER / "expected.json").read_bytes())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_case(cli, case):
    options = ["--date", case["today"], "--tz", case["tz"], *(["--me", case["me"]] if "me" in case else [])]
    result = cli("tool", "read_calendar", "--calendar", FOLDER / case["file"], *options)
    events = json.loads(result.stdout)["data"]["events"]
    found = [(event["title"], event["start"], event["all_day"]) for event in events]
    assert sorted(found) == sorted((want["title"], want["start"], want["all_day"]) for want in case["expect"])
