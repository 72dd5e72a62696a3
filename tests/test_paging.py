import json
import random

import pytest

from dayflow.run import Run, within
from dayflow.settings.config import resolve
from dayflow.sources.views import as_sent
from dayflow.tools import dispatch


def pages(name, **args):
    offset = 0
    while offset is not None:
        envelope = dispatch(name, {**args, "offset": offset})
        assert len(as_sent(envelope).encode()) <= 40_000
        yield envelope["data"]
        offset = envelope["data"]["next_offset"]


@pytest.mark.parametrize(("args", "sizes"), [({}, [25, 25, 25, 25, 20]), ({"limit": 200}, [50, 50, 20])])
def test_the_inbox_comes_in_pages(args, sizes):
    with within(Run(resolve(inbox="large"))):
        assert [len(page["messages"]) for page in pages("read_inbox", **args)] == sizes
        assert dispatch("read_inbox", {"offset": 500})["data"] == {
            "messages": [],
            "total": 120,
            "next_offset": None,
        }


@pytest.mark.parametrize("args", [{"limit": 0}, {"limit": True}, {"limit": "ten"}, {"offset": -1}])
def test_a_bad_page_is_refused(args):
    assert dispatch("read_inbox", args)["error"]["code"] == "bad_arguments"


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_any_source_pages_within_the_limit_and_loses_nothing(json_file, seed):
    rng = random.Random(seed)

    def text():
        return rng.choice('a"\\\n\x1bé語😀') * rng.choice([1, 200, 9_000, 50_000])

    mail = [{"id": n, **{key: text() for key in ("from", "to", "cc", "subject", "body")}} for n in range(20)]
    tasks = [{"id": n, "title": text()[:400]} for n in range(300)]
    events = [
        {"title": f"{n} {text()[:400]}", "start": "2026-03-10T09:00", "end": "2026-03-10T10:00"}
        for n in range(90)
    ]
    settings = resolve(
        inbox=json_file(mail),
        tasks=[json_file(tasks, "tasks.json")],
        calendar=[json_file(events, "calendar.json")],
        date="2026-03-10",
    )
    with within(Run(settings)):
        assert [m["id"] for page in pages("read_inbox") for m in page["messages"]] == list(
            map(str, range(20))
        )
        assert [t["id"] for page in pages("read_tasks") for t in page["tasks"]] == list(map(str, range(300)))
        assert sum(len(page["events"]) for page in pages("read_calendar")) == 90


def test_a_long_body_is_cut_and_marked_but_keeps_its_end(cli, json_file):
    inbox = json_file([{"id": "a", "body": "word " * 20_000 + "Can you sign?"}])
    body = json.loads(cli("tool", "read_inbox", "--inbox", inbox).stdout)["data"]["messages"][0]["body"]
    assert "[cut: 92,013 characters]" in body and body.endswith("Can you sign?")
