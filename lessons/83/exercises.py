import json
from typing import Any

from dayflow.course.kit import ROOT, Edit, Exercise, dayflow, expect

OWN_INBOX = ("--inbox", ROOT / "fixtures" / "inbox_small.json")


def add(title: str) -> Any:
    return dayflow("tool", "add_task", json.dumps({"title": title})).ok().json()["data"]


def listed(word: str, *source: object) -> list[str]:
    tasks = dayflow("tool", "read_tasks", *source).json().get("data", {}).get("tasks", [])
    return [task["title"] for task in tasks if word in task["title"].lower()]


def twice_is_once() -> str:
    for title in ("Call the plumber", "call the plumber.", "Pay the plumber"):
        add(title)
    found = listed("plumber")
    expect(len(found) <= 2, f"One task was stored twice: {found}")
    expect(len(found) == 2, f"Two different tasks were taken for one: {found}")
    return f"Three calls made two tasks: {found}"


def done_stays_done() -> str:
    dayflow("done", add("Call the plumber")["id"]).ok()
    expect(not listed("plumber"), "The task is still listed after `dayflow done`.")
    add("Call the plumber")
    expect(not listed("plumber"), "The task was done, and the next run brought it back.")
    return "The task was found again, and stayed done."


def scopes_stay_apart() -> str:
    add("Call the plumber")
    expect(listed("plumber"), "The sample's task is no longer carried at all.")
    expect(not listed("plumber", *OWN_INBOX), "A task from the sample is listed among your own.")
    return "The sample's task stayed with the sample."


RESET = "dayflow lesson reset"
ADD = """dayflow tool add_task '{"title": "Call the plumber"}'"""

EXERCISES = [
    Exercise(
        id="83-twice",
        lesson=83,
        title="The same task, stored twice",
        kind="break",
        task="Add one task in two spellings, as a model would on two mornings. Make it one task again.",
        run=[RESET, ADD, """dayflow tool add_task '{"title": "call the plumber."}'"""],
        hints=[
            "The table's UNIQUE rule still holds. What is it comparing?",
            "See key_of() in dayflow/proposals/tasks.py.",
        ],
        edits=[
            Edit(
                "dayflow/proposals/tasks.py",
                old="one_line(task.title).casefold().rstrip('.!')",
                new="task.title",
            )
        ],
        check=twice_is_once,
        broken_says="stored twice",
    ),
    Exercise(
        id="83-undead",
        lesson=83,
        title="A finished task comes back",
        kind="break",
        task="Someone has tidied up `dayflow done`. Add a task, finish it, "
        "and add it again as tomorrow's run would.",
        run=[RESET, ADD, "dayflow done df1", ADD],
        hints=[
            "How would add_task know that this was ever done?",
            "See mark_done() in dayflow/store/tasks.py.",
        ],
        edits=[
            Edit(
                "dayflow/store/tasks.py", old="UPDATE tasks SET done = 1 WHERE", new="DELETE FROM tasks WHERE"
            )
        ],
        check=done_stays_done,
        broken_says="brought it back",
    ),
    Exercise(
        id="83-scope",
        lesson=83,
        title="Nadia's tasks among your own",
        kind="break",
        task="Add a task to the sample, then list the tasks for an inbox of your own. Keep the two apart.",
        run=[RESET, ADD, "dayflow tool read_tasks --inbox fixtures/inbox_small.json"],
        hints=["Each row records its scope. Who reads it?", "See still_open() in dayflow/store/tasks.py."],
        edits=[
            Edit(
                "dayflow/store/tasks.py",
                old='WHERE scope = ? AND NOT done", (scope,))',
                new='WHERE NOT done")',
            )
        ],
        check=scopes_stay_apart,
        broken_says="among your own",
    ),
]
