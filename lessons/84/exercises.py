from dayflow.course.kit import Edit, Exercise, brief, dayflow, expect, python

OFFERED = """
import asyncio, json
from dayflow.engines import write_brief
from dayflow.offline import OfflineModel
from dayflow.settings import Settings

with OfflineModel() as model:
    asyncio.run(write_brief(Settings(engine="sdk"), model=model))
print(json.dumps([tool["name"] for tool in model.exchanges[0].request.tools.values()]))
"""


def only_our_tools_are_offered() -> str:
    offered = python(OFFERED).ok().json()
    built_in = [name for name in offered if not name.startswith("mcp__")]
    expect(not built_in, f"The model was offered built-in tools: {', '.join(built_in)}")
    expect(offered, "The model was offered no tools at all.")
    return f"The model was offered only {', '.join(offered)}."


def the_tools_may_run() -> str:
    run = brief("--engine", "sdk")
    read, total = run["inbox"]["read"], run["inbox"]["total"]
    expect(read == total, f"The model was refused its tools, and read {read} of {total} messages.")
    return f"The model read {read} of {total} messages."


def each_call_is_recorded() -> str:
    brief("--engine", "sdk")
    recorded = {call["tool"] for call in dayflow("trace", "--format", "json").ok().json()["calls"]}
    missing = {"read_inbox", "read_calendar", "read_tasks"} - recorded
    expect(not missing, f"The trace has no record of {', '.join(sorted(missing))}.")
    return f"The trace shows {', '.join(sorted(recorded))}."


EXERCISES = [
    Exercise(
        id="84-built-ins",
        lesson=84,
        title="The mail reader gets a shell",
        kind="break",
        task="Someone thought that the agent might need to open attachments. The brief is the same, so look "
        "at the tokens in the table. The check shows what you are paying for.",
        run=["dayflow brief --engine sdk"],
        hints=[
            "allowed_tools still lists only ours. Does that hide the others?",
            "See options() in dayflow/harness.py. Leaving the option out would offer all of them.",
        ],
        edits=[Edit("dayflow/harness.py", old="tools=[],", new='tools=["Bash", "Read", "Write"],')],
        check=only_our_tools_are_offered,
        broken_says="offered built-in tools",
    ),
    Exercise(
        id="84-not-allowed",
        lesson=84,
        title="The tools exist, and may not run",
        kind="break",
        task="The server has a new name, and the brief has gone blank. What depended on the old name?",
        run=["dayflow brief --engine sdk"],
        hints=[
            "The harness names each tool mcp__<server>__<tool>. What do we allow?",
            "In options(), compare the key in mcp_servers with PREFIX.",
        ],
        edits=[Edit("dayflow/harness.py", old='mcp_servers={"dayflow":', new='mcp_servers={"morning":')],
        check=the_tools_may_run,
        broken_says="refused its tools",
    ),
    Exercise(
        id="84-no-hook",
        lesson=84,
        title="A hook that never fires",
        kind="break",
        task="The recording hook now has a matcher, and -v has gone quiet about reads. Bring them back.",
        run=["dayflow brief --engine sdk -v", "dayflow trace"],
        hints=["A matcher is tested against the tool's name as the harness knows it. What is that name?"],
        edits=[
            Edit(
                "dayflow/harness.py",
                old='"PostToolUse": [HookMatcher(hooks=',
                new='"PostToolUse": [HookMatcher("^read_.*", hooks=',
            )
        ],
        check=each_call_is_recorded,
        broken_says="has no record of",
    ),
]
