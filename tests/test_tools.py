import json

import pytest

from dayflow import tools
from dayflow.tools import Arguments, dispatch, select, tool


def test_the_read_tools_return_the_samples():
    assert [t.name for t in select(("read",))] == ["read_calendar", "read_inbox", "read_tasks"]
    assert [m["id"] for m in dispatch("read_inbox")["data"]["messages"]] == ["m1", "m2", "m3", "m4", "m5"]
    assert dispatch("read_tasks")["data"]["tasks"][0].keys() == {"id", "title", "due", "priority"}
    events = dispatch("read_calendar")["data"]["events"]
    assert events[0]["all_day"] and events[0]["start"] == "2026-03-10"
    assert [event["start"][11:16] for event in events if event["clashes_with"]] == ["11:00", "11:30"]


def test_the_calendar_can_be_read_for_another_day():
    events = dispatch("read_calendar", {"date": "2026-03-11"})["data"]["events"]
    assert events and all(event["start"].startswith("2026-03-11") for event in events)


@pytest.mark.parametrize(
    ("name", "args", "code", "hint"),
    [
        ("read_mail", {}, "unknown_tool", "read_inbox"),
        ("read_calendar", {"date": "Tuesday"}, "bad_arguments", "date"),
        ("read_calendar", {"date": 0}, "bad_arguments", "date"),
        ("read_calendar", {"day": "2026-03-10"}, "bad_arguments", "takes"),
        ("read_inbox", [1], "bad_arguments", "object"),
    ],
)
def test_a_bad_call_is_an_envelope_to_act_on(name, args, code, hint):
    envelope = dispatch(name, args)
    assert envelope["ok"] is False and envelope["error"]["code"] == code
    assert hint in envelope["error"]["message"]


def test_dispatch_survives_a_bug_in_a_tool():
    @tool("read", Arguments)
    def broken(run, args):
        return 1 / 0

    try:
        assert dispatch("broken")["error"]["code"] == "internal"
    finally:
        del tools.REGISTRY["broken"]


def test_the_command_prints_the_envelope(cli, json_file):
    own = json_file([{"id": 7, "subject": "Hello"}])
    for args, code, error in [
        (["read_inbox", "--inbox", own], 0, None),
        (["read_tasks", "--inbox", own], 1, "not_set_up"),
        (["read_inbox", "{oops"], 1, "bad_arguments"),
        (["read_inbox", "--inbox", "absent.json"], 2, "not_found"),
    ]:
        result = cli("tool", *args)
        assert (result.exit_code, json.loads(result.stdout).get("error", {}).get("code")) == (code, error)
