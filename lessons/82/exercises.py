import re
from typing import Any

from dayflow.course.kit import Edit, Exercise, expect, fail


def an_unknown_argument_is_not_ignored() -> str:
    from dayflow.tools import dispatch

    for name, args in (
        ("read_calendar", {"when": "2026-03-11"}),
        ("read_calendar", {"date": "2026-03-11", "room": "Brunel"}),
        ("read_tasks", {"overdue": True}),
        ("read_inbox", {"sender": "Priya"}),
    ):
        envelope = dispatch(name, args)
        expect(not envelope["ok"], f"{name} was called with {args}, and answered as if all was well.")
    for name, args in (("read_calendar", {"date": "2026-03-11"}), ("read_tasks", {}), ("read_inbox", {})):
        good = dispatch(name, args)
        expect(good["ok"], f"A good call to {name} now fails: {good}")
    return f"The model is told: {envelope['error']['message']}"


def a_refusal_says_what_to_change() -> str:
    from dayflow.tools import Arguments, dispatch, tool

    class Booking(Arguments):
        seats: int
        catering: bool

    @tool("read", Booking)
    def find_room(run: object, args: Booking) -> dict[str, Any]:
        return {}

    for wrong, other, kind in (("seats", "catering", "int|number"), ("catering", "seats", "bool|true")):
        args = {"seats": 4, "catering": False} | {wrong: "plenty"}
        envelope = dispatch("find_room", args)
        expect(not envelope["ok"], f"A new tool, find_room, accepted {args}.")
        message = envelope["error"]["message"]
        saw = f"A new tool, find_room, was called with {args}. It said: {message}"
        expect(
            message.count(wrong) > message.count(other), f"{saw}\nThat does not name the argument at fault."
        )
        expect(
            re.search(rf"(?i)\b(?:{kind}|{other})", message), f"{saw}\nThat does not say what would be right."
        )
    return saw


def a_bug_stays_inside_the_envelope() -> str:
    from dayflow.tools import Arguments, dispatch, tool

    class Unforeseen(Exception):
        pass

    @tool("read", Arguments)
    def buggy(run: object, args: Arguments) -> dict[str, Any]:
        raise bug

    for bug in (ZeroDivisionError("division by zero"), KeyError("title"), Unforeseen("the moon is full")):
        try:
            envelope = dispatch("buggy")
        except Exception as error:
            fail(f"A tool raised {bug!r}, and dispatch() raised {type(error).__name__}.")
        match envelope:
            case {"ok": False, "error": {"code": str(), "message": str(message)}} if message:
                continue
        fail(f"A tool raised {bug!r}. The model should get a failure's code and message, and got {envelope}")
    code = dispatch("no_such_tool")["error"]["code"]
    expect(code == "unknown_tool", f"A foreseen failure has lost its code: unknown_tool came out as {code}.")
    return f"The model is told: {envelope}"


EXERCISES = [
    Exercise(
        id="82-ignored-argument",
        lesson=82,
        title="A misspelt argument is ignored",
        kind="break",
        task="This call asks for Wednesday the 11th. See which day comes back, then make every tool "
        "object to an argument that it does not know.",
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
        task="Read this refusal as a model would, with no sight of the code. Then write a better one, "
        "which is right for any tool and any argument.",
        run=["""dayflow tool read_calendar '{"date": "tomorrow"}'"""],
        hints=[
            "A good message singles out the argument that was wrong. Then it says what would be right: the "
            "kind of value, or the arguments that the tool takes.",
            "parse_arguments() in dayflow/tools.py has already worked out both.",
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
        task="dispatch() now catches only the failures that someone thought of. The check registers tools "
        "with bugs in them. Keep the promise that dispatch() never raises.",
        run=["dayflow exercise check 82-escape"],
        hints=["Which exceptions does dispatch() catch? Which could a tool raise?"],
        edits=[Edit("dayflow/tools.py", old="except Exception as error:", new="except OSError as error:")],
        check=a_bug_stays_inside_the_envelope,
        broken_says="dispatch() raised",
    ),
]
