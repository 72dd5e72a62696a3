from pathlib import Path

from dayflow.course.kit import Edit, Exercise, brief, dayflow, expect


def review(*args: str) -> list[dict]:
    return dayflow("review", *args, "--format", "json").json()["proposals"]


def writes_wait() -> str:
    brief("--engine", "sdk")
    tasks = dayflow("tool", "read_tasks").ok().json()["data"]["tasks"]
    added = [task["id"] for task in tasks if "message_id" in task]
    expect(not added, f"Tasks were added with nobody's approval: {', '.join(added)}.")
    tools = [proposal["tool"] for proposal in review()]
    for tool in ("add_task", "save_draft"):
        expect(tool in tools, f"No call to {tool} is waiting for review. Did it skip the gate?")
    return f"No task was added, and {len(tools)} proposals are waiting."


def applies_once() -> str:
    from dayflow.proposals.queue import propose
    from dayflow.run import Run
    from dayflow.settings import Settings

    id = propose(Run(Settings()), "save_draft", {"message_id": "m1", "body": "Yes."})["data"]["id"]
    draft = Path(review(id, "--approve")[0]["draft"])
    draft.unlink()  # as if you had sent it and tidied up
    review(id, "--approve")
    expect(not draft.exists(), f"{id} was applied twice: the draft that you had sent is back.")
    return f"Approving {id} again changed nothing."


def no_means_no() -> str:
    brief("--engine", "loop")
    rejected = review("--all", "--reject", "--reason", "Not these.")
    expect(rejected, "The first brief proposed nothing.")
    back = brief("--engine", "loop", "--date", "2026-03-11")["proposals"]["waiting"]
    expect(not back, f"You rejected {len(rejected)} proposals, and {back} came back the next morning.")
    return f"You rejected {len(rejected)} proposals, and none returned."


EXERCISES = [
    Exercise(
        id="86-allowed-outright",
        lesson=86,
        title="The gate vanishes",
        kind="break",
        task="The permission callback is still set, and no line of gate.py has changed. Yet the brief now "
        "writes tasks and drafts without asking. Find out why the callback is never called, and mend it.",
        run=["dayflow lesson reset", "dayflow brief --inbox large", "dayflow tool read_tasks --inbox large"],
        hints=[
            "Read the warning that the SDK prints at the start of the run.",
            "The harness asks the callback only about a call that no rule has settled.",
            "In dayflow/harness.py, allowed_tools must list only the tools whose kind is read.",
        ],
        edits=[
            Edit(
                "dayflow/harness.py",
                old='for tool in tools if tool.kind == "read"]',
                new="for tool in tools]",
            )
        ],
        check=writes_wait,
        broken_says="with nobody's approval",
    ),
    Exercise(
        id="86-twice",
        lesson=86,
        title="An approval applies twice",
        kind="break",
        task="Approve a draft, delete its file as if you had sent it, and approve it again, as a script "
        "would after a crash. The draft is back, ready to be sent a second time. Mend it.",
        run=[
            "dayflow lesson reset",
            "dayflow brief",
            "dayflow review p1 --approve",
            "rm THE-PATH-THAT-IT-PRINTED",
            "dayflow review p1 --approve",
        ],
        hints=[
            "A transaction makes an approval whole. What makes it the only one?",
            "decide() in dayflow/proposals/decisions.py reads the proposal again under the lock. "
            "What should it check?",
        ],
        edits=[
            Edit(
                "dayflow/proposals/decisions.py",
                old='if proposal.status != "waiting" or proposal.args != seen.args:',
                new="if proposal.args != seen.args:",
            )
        ],
        check=applies_once,
        broken_says="applied twice",
    ),
    Exercise(
        id="86-nagging",
        lesson=86,
        title="A rejected proposal returns",
        kind="break",
        task="Reject everything, then run the next morning's brief. It is all waiting again. The model "
        "cannot remember your answer, so make the code remember it.",
        run=[
            "dayflow lesson reset",
            "dayflow brief",
            "dayflow review --all --reject",
            "dayflow brief --date 2026-03-11",
        ],
        hints=[
            "The rejected rows are still in the store: see `dayflow review --log`.",
            "Which earlier proposals does _store() in dayflow/proposals/queue.py compare a new one with?",
        ],
        edits=[
            Edit(
                "dayflow/proposals/queue.py",
                old="scope = :scope AND tool = :tool AND",
                new="scope = :scope AND tool = :tool AND status != 'rejected' AND",
            )
        ],
        check=no_means_no,
        broken_says="came back the next morning",
    ),
]
