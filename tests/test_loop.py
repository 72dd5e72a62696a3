import json
import os

import pytest

from dayflow.engines import write_brief
from dayflow.offline import OfflineModel, Reply, roles
from dayflow.settings import Settings


async def test_the_loop_reads_all_three_sources_and_writes_a_brief(watched):
    brief, model = await watched(engine="loop")
    assert brief.needs_reply == ["m1", "m3", "m5"]
    assert (brief.read, brief.total) == (5, 5)
    assert any("Clashes with" in item.text for item in brief.sections["Schedule"])
    assert "overdue" in brief.sections["Tasks"][0].text
    assert all("2026-03-10" in exchange.request.task for exchange in model.exchanges)


async def test_a_later_turn_reads_the_conversation_from_the_cache(watched):
    def look_twice(request):
        again = len(request.calls_to("read_tasks")) == 1
        return Reply(calls=(("read_tasks", {}),)) if again else roles.decide(request)

    brief, _ = await watched(look_twice, engine="loop")
    assert brief.legs[0].cache_read_tokens > 1000


async def test_a_failed_tool_goes_back_to_the_model_and_the_brief_ships(watched):
    brief, model = await watched(engine="loop", calendars=())
    [call] = model.exchanges[-1].request.calls_to("read_calendar")
    assert call.is_error and call.envelope["error"]["code"] == "not_set_up"
    assert brief.unavailable == ("calendar",) and brief.needs_reply


async def test_a_model_that_never_stops_is_stopped(watched):
    brief, model = await watched(lambda _: Reply(calls=(("no_such_tool", {}),)), engine="loop")
    assert brief.legs[0].error == "max_turns" and len(model.exchanges) == 30
    assert all(call.is_error for call in model.exchanges[-1].request.calls)


@pytest.mark.parametrize(
    ("settings", "code", "spent"),
    [
        ({"budget": 0.001}, "budget", True),
        ({"faults": ["stall+1"], "timeout": 3}, "timeout", True),
        ({"faults": ["400+1"]}, "api_error", True),
        ({"faults": ["cut"]}, "connection", True),
        ({"faults": ["shape"]}, "bad_shape", True),
        ({"faults": ["404"]}, "unknown_model", False),
    ],
)
async def test_a_failed_leg_says_why_and_is_billed(watched, settings, code, spent):
    brief, _ = await watched(engine="loop", **settings)
    assert brief.error and brief.legs[0].error == code
    assert (brief.cost_usd > 0) == spent


async def test_a_tool_call_that_cannot_be_parsed_fails_the_leg():
    with OfflineModel(lambda _: Reply(calls=(("read_inbox", {"a": "\ud83d"}),))) as model:
        brief = await write_brief(Settings(engine="loop"), model=model)
    assert brief.legs[0].error == "bad_shape"


async def test_a_passing_overload_is_retried(watched):
    brief, model = await watched(engine="loop", faults=["529*1"])
    assert not brief.error and model.exchanges[0].status == 529


async def test_an_offline_run_ignores_the_environment(watched, trap):
    brief, model = await watched(engine="loop")
    assert not brief.error
    assert "inherited" not in json.dumps([exchange.headers for exchange in model.exchanges])


def test_a_key_alone_does_not_go_live(brief, endpoint):
    real = endpoint()
    assert brief("--engine", "loop")["live"] is False
    assert not real.exchanges


def test_live_uses_the_usual_variables(brief, endpoint):
    real = endpoint()
    os.environ["DAYFLOW_LIVE"] = "1"
    result = brief("--engine", "loop")
    assert result["live"] and "Offline" not in result["brief"]
    assert real.exchanges[0].headers["authorization"] == "Bearer dummy"


@pytest.mark.parametrize(
    ("faults", "key", "code", "cure"),
    [((), "", 2, "Set ANTHROPIC_API_KEY"), (("401",), "wrong", 1, "Check ANTHROPIC_API_KEY")],
)
def test_live_names_the_cause_and_the_cure(cli, endpoint, faults, key, code, cure):
    real = endpoint(*faults, key=key)
    result = cli("brief", "--engine", "loop", "--live")
    assert result.exit_code == code and cure in result.stderr
    assert len(real.exchanges) == len(faults)
