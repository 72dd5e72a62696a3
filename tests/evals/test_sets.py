import json
import stat
from collections import Counter
from datetime import date
from pathlib import Path

import pytest

from dayflow import checkout
from dayflow.evals.sets import from_corrections, generated, open_set
from dayflow.evals.trials import trial
from dayflow.settings import Settings
from dayflow.sources.records import Message

MAIL = [
    {"id": 1, "from": "Al <al@example.com>", "date": "2024-05-06", "body": "Can you call me by tomorrow?"},
    {"id": "[2]", "from": "Bo <bo@example.com>", "subject": "\x1b[2J[red]Hi", "body": "All done, thanks."},
]


def test_every_hard_message_has_a_category_and_a_reason():
    with open_set("hard", Settings()) as hard:
        labels = hard.answers.labels
    assert labels.keys() == hard.messages.keys() and len(labels) >= 60
    assert all(label.reason and "\n" not in label.reason for label in labels.values())
    assert "model-labelled" in hard.answers.labelled_by
    # Each category has both answers in it, so spotting the category is not enough.
    sides = Counter((label.category, id in hard.answers.needs_reply) for id, label in labels.items())
    assert all(sides[category, not needed] >= 2 for category, needed in sides)


def test_a_generated_set_of_120_is_the_large_sample(tmp_path):
    inbox, answers = generated(120, tmp_path)
    assert json.loads(inbox.read_bytes()) == json.loads((checkout.FIXTURES / "inbox_large.json").read_bytes())
    assert len(answers["needs_reply"]) == 9


def test_a_temporary_inbox_is_private_and_goes_even_after_a_failure():
    with pytest.raises(KeyboardInterrupt), open_set("7", Settings()) as made:
        folder = Path(made.settings.inbox).parent
        assert (stat.S_IMODE(folder.stat().st_mode), len(made.messages)) == (0o700, 7)
        raise KeyboardInterrupt
    assert not folder.exists()


def test_corrections_become_a_set_even_when_their_ids_collide(tmp_path):
    def mail(body):
        return Message("m1", "Al <al@example.com>", "me@example.com", None, "Hello", body)

    marked = [(mail("Can you call me?"), False), (mail("The keys are with Bo."), True)]
    personal = from_corrections(marked, Settings(), tmp_path)
    assert stat.S_IMODE(Path(personal.settings.inbox).stat().st_mode) == 0o600
    result = trial(personal, "loop", 1.0).score
    assert [(miss.kind, miss.id) for miss in result.misses] == [("missed", "m1+"), ("false_alarm", "m1")]
    assert result.deadlines is None


def test_your_own_inbox_is_scored_alone_and_on_its_own_day(cli, json_file):
    inbox = json_file(MAIL)
    json_file({"needs_reply": [1, "[2]"], "deadlines": {"1": "2024-05-07"}}, "inbox.answers.json")
    with open_set(inbox, Settings(calendars=("private.json",))) as own:
        assert (own.settings.day, own.settings.calendars, own.settings.tasks) == (date(2024, 5, 6), (), ())

    result = json.loads(cli("eval", "--inbox", inbox, "--engine", "loop", "--format", "json").stdout)
    assert (result["engines"][0]["recall"], result["engines"][0]["deadlines"]) == (0.5, 1)
    assert r"“\x1b[2J[red]Hi”" in cli("eval", "--set", inbox, "--engine", "loop").stdout


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "Invalid JSON"),
        ("[]", "should be an object"),
        ('{"needs-reply": []}', "needs_reply: Field required"),
        ('{"needs_reply": "1"}', "needs_reply: Input should be a valid array"),
        ('{"needs_reply": ["3"]}', "no message with the id '3'"),
        ('{"needs_reply": [], "deadlines": {"3": "2024-05-07"}}', "no message with the id '3'"),
        (
            '{"needs_reply": [], "deadlines": {"1": "07/05/2024"}}',
            "deadlines.1: '07/05/2024' is not a date like",
        ),
        ('{"needs_reply": []}', "has no recall"),
    ],
)
def test_a_bad_answers_file_is_named(cli, json_file, tmp_path, text, says):
    (tmp_path / "key.json").write_text(text)
    result = cli("eval", "--set", json_file(MAIL), "--answers", tmp_path / "key.json", "--min-recall", 1)
    assert (result.exit_code, result.stdout) == (2, "")
    assert says in result.stderr


def test_an_inbox_with_no_answers_or_no_mail_is_refused(cli, json_file):
    assert "inbox.answers.json. Write it" in cli("eval", "--set", json_file(MAIL)).stderr
    assert "holds no messages" in cli("eval", "--set", json_file([])).stderr
