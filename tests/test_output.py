"""`--output` under a scheduler: a whole brief is never replaced by less, and the exit code says so."""

import pytest


@pytest.fixture
def write(cli, tmp_path):
    return lambda *args: cli("brief", "--format", "md", "--output", tmp_path / "brief.md", *args)


def test_a_brief_with_a_gap_goes_beside_a_whole_one(write, tmp_path):
    target, partial = tmp_path / "brief.md", tmp_path / "brief.partial.md"
    assert write("--engine", "loop").exit_code == 0
    whole = target.read_text()

    gutted = write("--engine", "orch", "--fault", "400:inbox")
    assert gutted.exit_code == 1 and "Needs a reply (api_error)" in gutted.stderr
    assert str(partial) in gutted.stderr and "Inbox unavailable" in partial.read_text()
    assert target.read_text() == whole

    assert write("--engine", "loop").exit_code == 0 and not partial.exists()


@pytest.mark.slow
def test_one_brief_with_a_gap_does_not_keep_out_the_next(write, tmp_path):
    for source in ("inbox", "tasks"):
        assert write("--engine", "orch", "--fault", f"400:{source}").exit_code == 1
        assert f"{source.title()} unavailable" in (tmp_path / "brief.md").read_text()


def test_a_source_that_is_not_set_up_is_no_fault(write, json_file, tmp_path):
    (tmp_path / "brief.md").write_text("Yesterday's")
    assert write("--engine", "loop", "--tasks", json_file([])).exit_code == 0
    assert "Not set up" in (tmp_path / "brief.md").read_text()
