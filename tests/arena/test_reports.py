import json
import os
import sys
from xml.etree import ElementTree

import pytest

from dayflow.arena import runner
from dayflow.arena.entries import Framework
from dayflow.arena.trials import Trial


@pytest.fixture
def arena(cli, in_process, monkeypatch):
    monkeypatch.setattr(runner, "run", in_process)
    return lambda *args: cli("arena", *args, "--framework", "dayflow", "--items", 1)


@pytest.fixture
def rows(arena):
    return lambda *args: json.loads(arena(*args, "--format", "json").stdout)


def test_cost_and_the_claims_that_the_lesson_makes(rows):
    cost = {row["mechanism"]: row for row in rows()}
    assert [row["calls_ratio"] for row in cost.values()] == [1, 2, 2, 2.5, 3, 2, 2]
    assert [row["tool_calls"] for row in cost.values()] == [1, 1, 3, 4, 3, 1, 2]
    assert (
        1
        == cost["single"]["prompt_ratio"]
        < cost["pipeline"]["prompt_ratio"]
        < cost["handoff"]["prompt_ratio"]
    )
    cached = {name for name, row in cost.items() if row["cost_usd"] != row["cached_cost_usd"]}
    assert cached == {"as_tool"}  # with short findings, only its prompts are long enough
    saves = {name for name, row in cost.items() if row["long_cached_cost_usd"] < row["long_cost_usd"]}
    assert saves == {"handback", "as_tool"}
    assert cost["fanout"]["prompt_tokens"] < cost["pipeline"]["prompt_tokens"]
    assert cost["fanout"]["cost_usd"] > cost["pipeline"]["cost_usd"]
    single = cost["single"]
    assert single["cost_usd"] == pytest.approx(
        single["prompt_tokens"] * 2e-6 + single["completion_tokens"] * 1e-5
    )


def test_depth(rows):
    depth = rows("depth", "--mechanism", "handoff")
    assert [(row["framework"], row["mechanism"], row["roles"], row["calls"]) for row in depth] == [
        ("dayflow", "handoff", roles, roles + 1) for roles in range(1, 6)
    ]
    assert depth[4]["prompt_growth"] == pytest.approx(depth[4]["prompt_tokens"] / depth[0]["prompt_tokens"])
    assert depth[4]["prompt_growth"] > depth[4]["calls"] / depth[0]["calls"]


def test_an_offer_costs_tokens_and_no_call(rows):
    offer = rows("offer", "--mechanism", "handoff")
    assert [(row["delegates"], row["calls"], row["added_system_tokens"]) for row in offer] == [
        (delegates, 2, 0) for delegates in range(4)
    ]
    added = [row["added_tool_tokens"] for row in offer]
    assert 0 == added[0] < added[1] < added[2] < added[3]
    assert added[3] == pytest.approx(offer[3]["added_tool_characters"] / 3, abs=3)


def test_forwarding_costs_a_third_of_a_token_for_each_copy_of_a_character(rows):
    forward = rows("forward", "--mechanism", "pipeline,as_tool")
    assert [row["characters"] for row in forward] == [280, 550, 1100] * 2
    for row in forward:
        assert row["tokens_per_character"] == pytest.approx(row["copies"] / 3, rel=0.02)
        written_out = {"pipeline": 0, "as_tool": 2}[row["mechanism"]]
        assert row["added_completion_tokens"] == pytest.approx(written_out * row["characters"] / 3, abs=2)


@pytest.mark.needs("matplotlib")
@pytest.mark.parametrize("report", [(), ("depth",), ("offer",), ("forward",)])
def test_a_table_and_a_chart(arena, report, tmp_path):
    result = arena(*report, "--mechanism", "handoff", "--chart", tmp_path / "chart.svg")
    assert result.exit_code == 0
    assert "dayflow    handoff" in result.stdout and "held at zero on purpose" in result.stdout
    assert ElementTree.parse(tmp_path / "chart.svg").getroot().tag.endswith("svg")
    assert "dayflow  handoff" in (tmp_path / "chart.svg").read_text()


@pytest.mark.slow
def test_the_rest_run_when_one_framework_is_absent_and_one_dies(cli, tmp_path, monkeypatch):
    (tmp_path / "smolagents.py").write_text("import os; os._exit(1)")
    (tmp_path / "openai.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "pydantic_ai", None)
    os.environ["PYTHONPATH"] += os.pathsep + str(tmp_path)

    names = "dayflow,smolagents,pydantic-ai"
    result = cli("arena", "--framework", names, "--mechanism", "single,as_tool", "--items", 1)
    assert result.exit_code == 0
    lines = [line.split()[:4] for line in result.stdout.splitlines()]
    assert ["dayflow", "single", "2", "1"] in lines and ["smolagents", "single", "✗", "✗"] in lines
    assert "✗ smolagents as_tool: Its process ended without a result." in result.stdout
    assert "Not installed: pydantic-ai." in result.stdout and 'pip install -e ".[arena]"' in result.stdout
    assert "dayflow: done" in result.stderr


async def test_an_error_or_a_hang_is_a_result(monkeypatch):
    nowhere = Trial(Framework("nowhere", "frameworks.nowhere", ("single",)), "single")
    assert "ModuleNotFoundError" in (await runner.run([nowhere]))[nowhere].error
    monkeypatch.setattr(runner, "TRIAL_SECONDS", 0)
    assert "did not finish" in (await runner.run([nowhere]))[nowhere].error


@pytest.mark.parametrize(
    ("args", "says"),
    [
        ("--framework crew", "There is no framework 'crew'. Choose from dayflow"),
        ("depth --mechanism vote", "There is no mechanism 'vote'"),
        ("--framework dayflow --mechanism subagent", "No entry matches: dayflow has single"),
        ("offer --mechanism pipeline", "offer delegates"),
        ("--items 11", "--items"),
        ("--chart chart.doc", "ends in .png"),
        ("--chart no/such/folder/chart.png", "Cannot write"),
        ("--format json depth", "Put the options last"),
    ],
)
def test_wrong_usage_is_refused_before_any_trial(cli, args, says):
    result = cli("arena", *args.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert says in result.stderr
