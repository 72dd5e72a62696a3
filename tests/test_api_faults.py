"""What the API can say besides an answer: a refusal, an overload in mid-stream, or that there is no money."""

import json

import pytest

from dayflow.offline import Reply, roles
from dayflow.run.endpoint import Endpoint

BOTH_DOORS = ["loop", "sdk"]  # the client, and the harness


@pytest.mark.parametrize("engine", BOTH_DOORS)
async def test_a_refusal_is_called_one_and_no_other_model_is_asked(watched, engine):
    def stops_in_mid_brief(request):
        reply = roles.decide(request)
        return reply if reply.calls else Reply(reply.text[:200], stop_reason="refusal")

    brief, model = await watched(stops_in_mid_brief, engine=engine)
    assert brief.legs[0].error == "refused" and "declined" in brief.error
    assert {exchange.request.model for exchange in model.exchanges} == {brief.legs[0].model}
    assert Endpoint(None).harness_env()["CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK"] == "1"


async def test_a_specialist_that_refuses_costs_only_its_section(watched):
    brief, _ = await watched(engine="orch", faults=["refusal:calendar"])
    assert brief.gaps == {"Schedule": "refused"} and brief.needs_reply


async def test_an_overload_in_mid_stream_is_retried_and_billed(watched):
    brief, model = await watched(engine="loop", faults=["overload*1"])
    assert not brief.error and model.exchanges[0].request.body == model.exchanges[1].request.body


async def test_an_overload_that_lasts_is_given_up_on(watched):
    brief, model = await watched(engine="loop", faults=["overload"])
    assert "overloaded or down (529)" in brief.error and len(model.exchanges) == 3


@pytest.mark.parametrize("engine", BOTH_DOORS)
@pytest.mark.parametrize(
    ("fault", "code", "cure"),
    [("credit", "no_credit", "Add some"), ("limit", "spend_cap", "Raise"), ("cap", "spend_cap", "Raise")],
)
async def test_an_account_that_may_not_spend_gets_the_right_advice(watched, engine, fault, code, cure):
    brief, _ = await watched(engine=engine, faults=[fault])
    assert brief.legs[0].error == code and cure in brief.error


async def test_no_leg_starts_once_the_credit_is_gone(watched):
    brief, _ = await watched(engine="orch", faults=["credit:calendar"])
    assert [leg.name for leg in brief.legs] == ["inbox", "calendar", "tasks"]
    assert "out of credit" in brief.error and "m3" in brief.reports["inbox"]


def test_nor_does_the_next_engine_of_a_comparison(cli):
    result = cli("compare", "--engines", "loop,sdk", "--fault", "credit", "--format", "json")
    assert [len(run["legs"]) for run in json.loads(result.stdout)["runs"]] == [1, 0]
    assert result.exit_code == 1 and "out of credit" in result.stderr
