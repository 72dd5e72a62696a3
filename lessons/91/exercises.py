from dayflow.course.kit import Edit, Exercise, dayflow, expect, python

OVERDUE = ("ask", "What is overdue?", "--format", "json")

FORGETFUL_TEAM = """
import asyncio
from dayflow.teams import Agent, Handoff, keep_last, open_run, run_handoffs

desk = Agent("desk", "Hand over.", handoffs=[Handoff("tasks", keep_last(2))])
tasks = Agent("tasks", "Answer the question.", ["read_tasks"])
with open_run() as run:
    print(asyncio.run(run_handoffs(run, [desk, tasks], "When is the bike's service?")).answer)
"""


def task_survives() -> str:
    answer = dayflow(*OVERDUE).ok().json()["answer"]
    expect("[t1]" in answer, f"The question was lost on the way. The tasks agent said: {answer}")
    theirs = python(FORGETFUL_TEAM).ok().stdout.strip()
    expect("[t5]" in theirs, f"`dayflow ask` works, but with keep_last(2) the task is still lost: {theirs}")
    return "The task reaches the next agent, whatever the filter keeps."


def swarm_finishes() -> str:
    requests = []
    for message in ("m1", "m3"):  # one is sent back and one is not, so no fixed number of turns fits both
        run = dayflow("reply", message, "--format", "json").json()
        requests.append(sum(leg["turns"] for leg in run["legs"]))
        expect(
            run["status"] == "done",
            f"Only a guard stopped it: {run['reason']}, after {requests[-1]} requests.",
        )
        route = [leg["name"] for leg in run["legs"]]
        expect(
            route[-1] == "editor" and route.count("editor") == 1,
            f"The reply to {message} should end at the editor's first turn. It went: {', '.join(route)}.",
        )
        expect(bool(run["proposal"]) and "<draft>" not in run["draft"], "It left no reply to propose.")
    return f"The swarm finished by itself: m1 after {requests[0]} requests, and m3 after {requests[1]}."


def clash_is_caught() -> str:
    draft = dayflow("reply", "m1", "--format", "json").ok().json()["draft"]
    expect("14:00" not in draft, f"The draft accepts a time that is taken: {' '.join(draft.split())}")
    expect("15:00" in draft, f"The draft offers no free time: {' '.join(draft.split())}")
    return "The draft turns down 14:00 and offers 15:00."


def routing_share() -> str:
    lines = []
    for question, inbox in (("What is overdue?", "small"), ("Which messages need a reply?", "large")):
        run = dayflow("ask", question, "--inbox", inbox, "--format", "json").ok().json()
        share = run["legs"][0]["cost_usd"] / run["cost_usd"]
        lines.append(f"{question} ({inbox} inbox): triage is {share:.0%} of the offline estimate.")
    return "\n".join(lines)


EXERCISES = [
    Exercise(
        id="91-drop-task",
        lesson=91,
        title="A filter drops the task",
        kind="break",
        task=(
            "To save tokens, `dayflow ask` now passes on only the last two items, and the runner trusts "
            "whatever a filter returns. The route is right and the answer is useless. Mend it so that no "
            "filter can do this."
        ),
        run=['dayflow ask "What is overdue?"'],
        hints=[
            "Which two items are last when the triage agent transfers?",
            "A better filter mends one team. `mend`, in dayflow/teams/filters.py, can mend them all.",
            "Start `kept` with the task, and skip the task if the filter kept it too.",
        ],
        edits=[
            Edit(
                "dayflow/teams/questions.py",
                old="input_filter=remove_tools",
                new="input_filter=lambda data: data.keeping(data.items[-2:])",
            ),
            Edit("dayflow/teams/filters.py", old="kept: list[Item] = [task]", new="kept: list[Item] = []"),
            Edit("dayflow/teams/filters.py", old="text.strip() and item != task:", new="text.strip():"),
        ],
        check=task_survives,
        broken_says="question was lost",
    ),
    Exercise(
        id="91-no-way-out",
        lesson=91,
        title="A swarm that only a guard stops",
        kind="break",
        task=(
            "The reply is sound by the fifth turn, and the swarm goes on. Watch the events, see what stops "
            "it and what that cost, and give it a proper way to end. Raising the guard is not one."
        ),
        run=["dayflow reply m1"],
        hints=[
            "The editor's prompt tells it to call swarm_done. Does -v show that call?",
            "A prompt cannot give an agent a tool. Look at REPLY_SWARM in dayflow/teams/replies.py.",
        ],
        edits=[Edit("dayflow/teams/replies.py", old="can_finish=True", new="can_finish=False")],
        check=swarm_finishes,
        broken_says="Only a guard stopped it",
    ),
    Exercise(
        id="91-blind-checker",
        lesson=91,
        title="A checker with nothing to check against",
        kind="break",
        task=(
            "The swarm now finishes sooner, costs less and reports no error. Compare its draft with the "
            "calendar, then mend it."
        ),
        run=["dayflow reply m1 -v", "dayflow tool read_calendar"],
        hints=["What does the checker know that the writer does not?", "Look at its tools in REPLY_SWARM."],
        edits=[Edit("dayflow/teams/replies.py", old='["read_calendar", "read_tasks"]', new='["read_tasks"]')],
        check=clash_is_caught,
        broken_says="accepts a time that is taken",
    ),
    Exercise(
        id="91-routing-share",
        lesson=91,
        title="What does routing cost?",
        kind="measure",
        task=(
            "Guess the triage agent's share of the bill for a question about tasks, and for one about the "
            "large inbox. Then measure. For which is --router code worth the risk of a wrong first choice?"
        ),
        run=[
            'dayflow ask "What is overdue?" --format json',
            'dayflow ask "Which messages need a reply?" --inbox large --format json',
        ],
        hints=["The triage agent reads the question and three descriptions, however large the inbox is."],
        check=routing_share,
    ),
]
