"""The large sample, and the generator that makes inboxes of any size."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dayflow.offline.triage import triage
from fixtures.gen_inbox_large import TODAY, generate

FIXTURES = Path(__file__).parent.parent / "fixtures"
SAMPLE = ("inbox_large.json", "inbox_large.answers.json")


@pytest.fixture
def script(tmp_path):
    """Run a copy of the generator, so that it cannot touch the real sample."""
    shutil.copytree(FIXTURES / "large", tmp_path / "large")
    copy = shutil.copy(FIXTURES / "gen_inbox_large.py", tmp_path)
    return lambda *args: subprocess.run([sys.executable, copy, *args], cwd=tmp_path, capture_output=True)


def test_the_script_writes_the_committed_sample(script, tmp_path):
    assert script().returncode == 0
    for name, value in zip(SAMPLE, generate(), strict=True):
        text = (FIXTURES / name).read_text("utf-8")
        assert (tmp_path / name).read_text("utf-8") == text
        assert json.loads(text) == value


def test_another_inbox_goes_to_another_file(script, tmp_path):
    assert b"--output" in script("--size", "7").stderr
    assert b"at least one message" in script("--size", "0", "--output", "few.json").stderr
    assert script("--size", "7", "--seed", "1", "--output", "few.json").returncode == 0
    written = {path.name: json.loads(path.read_bytes()) for path in tmp_path.glob("*.json")}
    assert written == dict(zip(("few.json", "few.answers.json"), generate(7, 1), strict=True))


def test_the_sample_is_too_big_for_one_tool_result_and_no_page_can_be_skipped():
    messages, answers = generate()
    assert len(messages) == 120
    assert 62_000 <= len(json.dumps(messages, separators=(",", ":"), ensure_ascii=False)) <= 68_000
    pages = [index // 25 for index, message in enumerate(messages) if message["id"] in answers["needs_reply"]]
    assert len(pages) == 9
    assert set(pages) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize(
    ("arguments", "requests"), [((), 9), ((1, 1), 1), ((5, 2), 1), ((120, 3), 9), ((1200, 4), 90)]
)
def test_the_rules_find_exactly_what_was_planted(arguments, requests):
    messages, answers = generate(*arguments)
    readings = {message["id"]: triage(message, TODAY) for message in messages}
    assert len(readings) == len({message["body"] for message in messages}) == len(messages)
    assert len(answers["needs_reply"]) == requests
    assert [id for id, reading in readings.items() if reading.needs_reply] == answers["needs_reply"]
    assert {id: str(reading.due) for id, reading in readings.items() if reading.due} == answers["deadlines"]
