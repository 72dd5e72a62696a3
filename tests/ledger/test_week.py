"""Five mornings of untidy mail, with a model that is scripted to read each message rightly."""

import json
import shutil
from datetime import date
from zoneinfo import ZoneInfo

import pytest

from dayflow.checkout import FIXTURES
from dayflow.settings import Settings
from dayflow.sources import Sources

WEEK = FIXTURES / "week"
EXPECTED = json.loads((WEEK / "expected.json").read_text("utf-8"))


def item(kind, due=None, **more):
    return [{"kind": kind} | ({"due": f"2026-11-{due}"} if due else {}) | more]


# What each message does to its thread. Invitations, notices and the passing of time are left to code.
MEANS = {
    **dict.fromkeys(("old2", "slack", "off1", "pto", "gh1", "mum", "fb", "jira1", "inl"), item("reply")),
    **dict.fromkeys(("slack2", "exp2", "off4", "pto2", "gh2", "sec2"), "close"),
    **dict.fromkeys(("fyi", "bounce"), item("fyi")),
    "hc2": {"kind": "promise"},
    "hold": {"kind": "promise"},
    **dict.fromkeys(("old", "es", "jp"), item("reply", 20)),
    **dict.fromkeys(("de", "sec1", "fwd"), item("reply", 19)),
    **dict.fromkeys(("quote", "sch"), item("deadline", 18)),
    "lunch": item("reply", meeting="2026-11-05T12:30"),
    "meet": item("reply", meeting="2026-11-18T10:00"),
    "erik": item("reply", meeting="2026-11-19T15:30"),
    "land": item("reply", meeting="2026-11-20T08:00"),
    "doc": item("reply", meeting="2026-11-24T08:00"),
    "exp": item("reply", 11),
    "w1": item("waiting", 13),
    "w2": item("waiting"),
    "pr1": item("promise", 17),
    "rca": {"kind": "reply", "priority": "high"},
    "hc": item("reply", 18),
    "hc3": {"due": "2026-11-27"},
    "wd": item("deadline", 17),
    "ds": item("deadline", 19),
    "all1": item("deadline", 30),
    "quit": item("reply", priority="high"),
    "mugs": item("reply", 17, priority="low"),
    "fb3": {"priority": "high"},
    "dlg": {"kind": "waiting"},
    "note": item("promise", 18),
    "multi": item("reply", 19, text="Go?")
    + item("reply", 23, text="Runbook.")
    + item("reply", 25, text="Who?"),
    "fri": item("reply", 20, priority="high"),
}


@pytest.mark.slow
async def test_every_morning_is_as_expected(life, cli, tmp_path):
    names = {}
    decide = life.reading(lambda mail: MEANS.get(names[mail["id"]]))
    for day in range(16, 21):
        for path in WEEK.glob("*/*/*.eml"):
            if path.name < f"2026-11-{day}T0700":
                (tmp_path / path.parent.relative_to(WEEK)).mkdir(parents=True, exist_ok=True)
                shutil.copy(path, tmp_path / path.relative_to(WEEK))
        world = {
            "inbox": str(tmp_path / "work"),
            "more_inboxes": (str(tmp_path / "home"),),
            "me": tuple(EXPECTED["me"]),
            "zone": ZoneInfo("Europe/Berlin"),
            "since": date(2026, 11, 1) if day == 16 else None,
        }
        inbox = Sources(Settings(**world | {"since": "all", "with_sent": True})).inbox
        names |= {mail.id: mail.message_id.strip("<").partition("@")[0] for mail in inbox.items + inbox.sent}

        items = await life.items(date(2026, 11, day), decide, **world)
        listed = {}
        for each in items:
            listed.setdefault(names[each["messages"][0]], []).append(each)

        for wanted in EXPECTED["items"]:
            found, (first, last) = listed.pop(wanted["thread"], []), wanted["open"]
            where = (day, wanted["thread"])
            if not first <= day <= last:
                assert not found or last < day <= wanted.get("may_stay_until", 0), where
                continue
            assert len(found) == (3 if wanted["thread"] == "multi" else 1), where
            moved = [due for start, due in wanted.get("due_from", {}).items() if day >= int(start)]
            assert found[0]["new"] == (day == first), where
            assert day > first or found[0]["kind"] == wanted["kind"], where
            assert "due" not in wanted or found[0]["due"] == [wanted["due"], *moved][-1], where
            assert found[0]["priority"] == wanted.get("priority", found[0]["priority"]), where
            if day == 16 and wanted["thread"] == "quit":
                assert cli("done", found[0]["id"]).exit_code == 0
        assert listed.keys() <= set(EXPECTED["either_way"]), day
    assert names[items[0]["messages"][0]] == "fri"
