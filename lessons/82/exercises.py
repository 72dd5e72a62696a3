from dayflow.course.kit import Edit, Exercise, dayflow, expect, python


def an_unknown_argument_is_not_ignored() -> str:
    envelope = dayflow("tool", "read_calendar", '{"when": "2026-03-11"}').json()
    expect(
        not envelope["ok"], "Asked for Wednesday under a wrong name, the tool answered as if all was well."
    )
    expect(dayflow("tool", "read_calendar", '{"date": "2026-03-11"}').json()["ok"], "A good call now fails.")
    return f"The model is told: {envelope['error']['message']}"


def a_refusal_says_what_to_change() -> str:
    envelope = dayflow("tool", "read_calendar", '{"date": "tomorrow"}').json()
    expect(not envelope["ok"], "The tool accepted a date that is not one.")
    message = envelope["error"]["message"]
    expect("date" in message, f"The message does not name the argument at fault: {message}")
    return f"The model is told: {message}"


BUGGY_TOOL = """
from dayflow.tools import Arguments, dispatch, tool
tool("read", Arguments)(lambda run, args: 1 / 0)
print(dispatch("<lambda>"))
"""


def a_bug_stays_inside_the_envelope() -> str:
    ran = python(BUGGY_TOOL)
    expect(ran.code == 0, f"dispatch() raised: {ran.tail(1)}")
    expect("'ok': False" in ran.stdout, f"The bug was not reported as a failure: {ran.stdout}")
    return f"The model is told: {ran.stdout.strip()}"


EXERCISES = [
    Exercise(
        id="82-ignored-argument",
        lesson=82,
        title="A misspelt argument is ignored",
        kind="break",
        task="This call asks for Wednesday the 11th. See which day comes back, then make the tool object.",
        run=["""dayflow tool read_calendar '{"day": "2026-03-11"}'"""],
        hints=[
            "The argument is called date. What became of day?",
            "Every tool's arguments inherit their rules from one class in dayflow/tools.py.",
        ],
        edits=[Edit("dayflow/tools.py", old='extra="forbid"', new='extra="ignore"')],
        check=an_unknown_argument_is_not_ignored,
        broken_says="as if all was well",
    ),
    Exercise(
        id="82-useless-error",
        lesson=82,
        title="An error that nobody can act on",
        kind="break",
        task="Read this refusal as a model would, with no sight of the code. Then write a better one.",
        run=["""dayflow tool read_calendar '{"date": "tomorrow"}'"""],
        hints=[
            "A good message says which argument was wrong, and what the tool takes.",
            "validate() in dayflow/tools.py has already worked out both.",
        ],
        edits=[Edit("dayflow/tools.py", old='f"{problems}. {name} takes {takes}."', new='"Invalid input."')],
        check=a_refusal_says_what_to_change,
        broken_says="does not name the argument",
    ),
    Exercise(
        id="82-escape",
        lesson=82,
        title="A bug escapes the envelope",
        kind="break",
        task="dispatch() now catches only the failures that someone thought of. The check registers a tool "
        "with a bug in it. Keep the promise that dispatch() never raises.",
        run=["dayflow exercise check 82-escape"],
        hints=["Which exceptions does dispatch() catch? Which could a tool raise?"],
        edits=[Edit("dayflow/tools.py", old="except Exception as error:", new="except OSError as error:")],
        check=a_bug_stays_inside_the_envelope,
        broken_says="dispatch() raised",
    ),
]
