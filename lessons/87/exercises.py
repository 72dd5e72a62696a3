import json
from pathlib import Path
from typing import Any

from dayflow.course.kit import ROOT, Edit, Exercise, dayflow, expect, python

DAY = ("--date", "2026-03-10", "--tz", "Europe/London")
ME = ("--me", "sam@example.com")


def messages(inbox: object) -> list[dict[str, Any]]:
    return list(
        dayflow("tool", "read_inbox", "--inbox", str(inbox), *DAY, *ME).ok().json()["data"]["messages"]
    )


def only_your_reply_answers() -> str:
    inbox = messages(ROOT / "tests/cases/mail/already-answered.mbox")
    answered = sorted(message["subject"] for message in inbox if message["answered"])
    expect("Poster proof" not in answered, "Jana's question counts as answered, and Sam never replied to it.")
    expect(answered == ["Catering numbers", "Delivery slot"], f"Sam answered two messages, not {answered}.")
    return "Sam's two replies count, and Tom's does not."


def the_forward_survives() -> str:
    (forward,) = messages(ROOT / "tests/cases/mail/forwarded-request.eml")
    expect("13 March" in forward["body"], f"The request is gone. The model sees only {forward['body']!r}.")
    bodies = [message["body"] for message in messages(ROOT / "tests/cases/mail/already-answered.mbox")]
    expect("Is 07:30 too early?" in bodies, "The forward is whole, but replies now keep their history.")
    return "The forwarded request reaches the model, and a reply's history does not."


def the_column_decides() -> str:
    def due(*dates: str) -> list[str | None]:
        Path("list.csv").write_text("Task,Due\n" + "".join(f"Job {n},{d}\n" for n, d in enumerate(dates)))
        tasks = dayflow("tool", "read_tasks", "--tasks", "list.csv", *DAY).ok().json()["data"]["tasks"]
        return [task["due"] for task in sorted(tasks, key=lambda task: task["title"])]

    for other, right in (("25/03/2026", "2026-04-03"), ("03/25/2026", "2026-03-04")):
        read = due("03/04/2026", other)[0]
        expect(read == right, f"Beside {other}, 03/04/2026 was misread as {read}.")
    expect(due("03/04/2026") == [None], "With nothing to go by, 03/04/2026 was guessed.")
    return "Each column has one order, and a column with no proof is not guessed."


def raw_against_settled() -> str:
    script = str(ROOT / "lessons/87/messy.py")
    python(f"import runpy, sys; sys.argv = ['', '.']; runpy.run_path({script!r}, run_name='__main__')").ok()
    lines = [f"{'inbox':12}{'messages':>9}{'characters':>12}{'dollars':>9}  needs a reply"]
    for inbox in ("raw.json", "inbox.mbox"):
        shown = messages(inbox)
        options = ("--inbox", inbox, *DAY, *ME, "--format", "json")
        run = dayflow("brief", *options, env={"DAYFLOW_HOME": f"home-{inbox}"}).ok().json()
        size = len(json.dumps(shown, ensure_ascii=False, separators=(",", ":")))
        waiting = ", ".join(mail["from"].split()[0] for mail in shown if mail["id"] in run["needs_reply"])
        lines.append(f"{inbox:12}{len(shown):9}{size:12,}{run['cost_usd']:9.4f}  {waiting}")
    return "\n".join(lines)


CASE = "dayflow tool read_inbox --date 2026-03-10 --me sam@example.com --inbox tests/cases/mail/"

EXERCISES = [
    Exercise(
        id="87-answered",
        lesson=87,
        title="Someone else's reply hides a question",
        kind="break",
        task="Jana asked Sam about a poster, and Tom wrote that he would like to know too. Her question "
        "is now marked as answered, so no brief will ever show it. Mend the rule.",
        run=[CASE + "already-answered.mbox"],
        hints=["Whose replies should count?", "Read _is_an_answer in dayflow/sources/mail/sift.py."],
        edits=[
            Edit(
                "dayflow/sources/mail/sift.py",
                old="        Mark.SENT in found\n        and not found &",
                new="        not found &",
            )
        ],
        check=only_your_reply_answers,
        broken_says="Sam never replied",
    ),
    Exercise(
        id="87-forward",
        lesson=87,
        title="Saving tokens loses a request",
        kind="break",
        task="The reader now cuts a forwarded message as if it were old history. Compare the file with what "
        "the model gets. Bring the request back, and keep trimming replies.",
        run=["cat tests/cases/mail/forwarded-request.eml", CASE + "forwarded-request.eml"],
        hints=["Has Sam seen the forwarded text before?", "Read trim in dayflow/sources/mail/quotes.py."],
        edits=[
            Edit(
                "dayflow/sources/mail/quotes.py",
                old='lines[:start] + [re.sub(r"^> ?", "", line) for line in lines[start:]]',
                new="lines[:start]",
            )
        ],
        check=the_forward_survives,
        broken_says="The request is gone",
    ),
    Exercise(
        id="87-date-order",
        lesson=87,
        title="A date is guessed row by row",
        kind="break",
        task="Each due date is now read alone: month first, or day first if that fails. Nothing raises an "
        "error, yet one task is a month early. Find it, and let the column decide.",
        run=[
            "cat lessons/87/list.csv",
            "dayflow tool read_tasks --date 2026-03-10 --tasks lessons/87/list.csv",
        ],
        hints=[
            "What does 25/03/2026 prove about the row above it?",
            "read_column in dayflow/sources/tasklists/dates.py works out `order`. Is it used?",
        ],
        edits=[
            Edit(
                "dayflow/sources/tasklists/dates.py",
                old='found.get(order or "")',
                new='found.get("mdy") or found.get("dmy")',
            )
        ],
        check=the_column_decides,
        broken_says="was misread",
    ),
    Exercise(
        id="87-raw-cost",
        lesson=87,
        title="What unsettled mail costs",
        kind="measure",
        task="Brief the same five messages raw and settled. Then make the attachment in lessons/87/messy.py "
        "ten times as large. Predict both rows before you measure again. Why does the raw one hardly move? "
        "Afterwards, undo your edit with `git restore lessons/87/messy.py`.",
        run=["dayflow exercise check 87-raw-cost"],
        hints=[
            "Look at MAX_BODY in dayflow/sources/views.py. What else would that cut remove from a long mail?"
        ],
        check=raw_against_settled,
    ),
]
