from dayflow.course.kit import Edit, Exercise, dayflow, expect, python


def every_call_is_answered() -> str:
    run = dayflow("brief", "--engine", "loop", "--format", "json").json()
    expect(not run["error"], f"There was no brief. {run['error']}")
    expect(all(run["sections"].values()), "The brief has an empty section, so a source went unread.")
    return f"All {run['legs'][0]['tool_calls']} tool calls got their results, and the brief is whole."


NO_CALENDAR = """
import asyncio, json
from dayflow.engines import write_brief
from dayflow.offline import OfflineModel
from dayflow.settings import Settings

with OfflineModel() as model:
    brief = asyncio.run(write_brief(Settings(engine="loop", calendars=()), model=model))
told = [call.result for call in model.exchanges[-1].request.calls_to("read_calendar")]
print(json.dumps({"replies": brief.needs_reply, "told": " ".join(told)}))
"""


def a_missing_source_is_survived() -> str:
    ran = python(NO_CALENDAR)
    expect(ran.code == 0, f"One missing source ended the run:\n{ran.tail(1)}")
    replies, told = ran.json()["replies"], ran.json()["told"]
    expect(replies, "The run survived, but the brief lacks the mail that could be read.")
    expect("not set up" in told.lower().replace("_", " "), f"The model was not told what went wrong: {told}")
    return f"The brief shipped with the mail, and the model was told: {told}"


EXERCISES = [
    Exercise(
        id="81-one-result",
        lesson=81,
        title="A tool call goes unanswered",
        kind="break",
        task="The loop now assumes that a reply holds one tool call. Read the API's complaint, then mend it.",
        run=["dayflow brief --engine loop -v"],
        hints=[
            "The error names tool calls. How many did the model make, and how many does -v show?",
            "Look at step() in dayflow/loop.py. Every call needs its result, all in the next message.",
        ],
        edits=[Edit("dayflow/loop.py", old="for call in calls]", new="for call in calls[:1]]")],
        check=every_call_is_answered,
        broken_says="without tool_result blocks",
    ),
    Exercise(
        id="81-crash",
        lesson=81,
        title="One failed tool ends the run",
        kind="break",
        task="The loop now treats a failed tool as ordinary code would. Run it with no calendar set up, "
        "and make the brief ship again.",
        run=["dayflow brief --engine loop --inbox fixtures/inbox_small.json --date 2026-03-10"],
        hints=[
            "Who is better placed to decide what to do without a calendar: the loop, or the model?",
            "Look at result_of() in dayflow/loop.py. A failure is a result, with is_error set.",
        ],
        edits=[
            Edit(
                "dayflow/loop.py",
                old="    text = as_sent(envelope)\n",
                new='    if not envelope["ok"]:\n'
                '        raise RuntimeError(envelope["error"]["message"])\n'
                "    text = as_sent(envelope)\n",
            )
        ],
        check=a_missing_source_is_survived,
        broken_says="ended the run",
    ),
]
