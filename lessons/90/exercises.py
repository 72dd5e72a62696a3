import json
from pathlib import Path
from typing import Any

from dayflow.course.kit import ROOT, Edit, Exercise, brief, dayflow, expect

MAKE_BACKLOG = "python fixtures/gen_inbox_large.py --size 1200 --output big.json"
BRIEF_MINE = "dayflow brief --engine shard --inbox mine.json --date 2026-03-10"
RESET = "dayflow lesson reset"


def own(inbox: str, engine: str = "shard") -> tuple[str, ...]:
    return ("--engine", engine, "--inbox", inbox, "--date", "2026-03-10", "--since", "all")


def sample(name: str) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = json.loads((ROOT / "fixtures" / f"inbox_{name}.json").read_text("utf-8"))
    return messages


def a_doomed_run_spends_nothing() -> str:
    from dayflow.evals.sets import generated

    inbox, _ = generated(300, Path.cwd())
    ran = dayflow("brief", *own(str(inbox), "orch"), "--format", "json")
    if ran.stdout:
        run = ran.json()
        expect(
            not run["cost_usd"], f"orch spent ${run['cost_usd']:.4f} on an inbox that it could not finish."
        )
    expect(
        ran.code == 1 and "shard" in ran.stderr, f"orch should stop and name shard. It said:\n{ran.tail()}"
    )
    small = dayflow("brief", "--engine", "orch")
    expect(small.code == 0, f"orch now refuses five messages too. It said:\n{small.tail()}")
    return "orch stopped before it spent anything, and named shard. It still takes a small inbox."


def changed_mail_is_read_again() -> str:
    inbox, first = Path("inbox.json"), sample("small")
    inbox.write_text(json.dumps(first))
    brief(*own(inbox.name))
    new = first[0] | {"id": "m2", "subject": "Lease", "body": "Could you sign the lease?"}
    inbox.write_text(json.dumps([first[0], new, *first[2:]]))
    run = brief(*own(inbox.name))
    expect("m2" in run["needs_reply"], "A new request with an old id was given the old mail's verdict.")
    triaged = run["verdicts"]["triaged"]
    expect(triaged == 1, f"The new request was found, but {triaged} messages were paid for, not 1.")
    return "The new request was found, and the other four verdicts were reused."


def one_failure_loses_nothing() -> str:
    run = brief("--engine", "shard", "--fault", "shape:haiku*2")
    unread = run["verdicts"]["unread"]
    expect(not unread, f"One leg failed, and {len(unread)} messages were left unread.")
    return f"One leg failed, and all {run['inbox']['read']} messages were still read."


def two_mornings() -> str:
    mails, inbox, lines = sample("large"), Path("inbox.json"), []
    for morning, held in (("First", mails[10:]), ("Next", mails)):
        inbox.write_text(json.dumps(held))
        run = brief(*own(inbox.name))
        opening = run["legs"][-1]["cost_usd"]
        lines.append(
            f"{morning} morning: {run['verdicts']['triaged']} triaged for ${run['cost_usd'] - opening:.4f}, "
            f"and the opening line for ${opening:.4f}."
        )
    return "\n".join([*lines, "These are offline estimates at list prices."])


EXERCISES = [
    Exercise(
        id="90-no-warning",
        lesson=90,
        title="An engine starts what it cannot finish",
        kind="break",
        task="Give orch 1,200 messages, and see what you get for your money. Code could have known this "
        "before the first request. Make it say so.",
        run=[
            MAKE_BACKLOG,
            "dayflow brief --engine orch --inbox big.json --date 2026-03-10 --tz Europe/London",
        ],
        hints=[
            "Pages needed and turns allowed can both be counted with no model.",
            "engine_for() in dayflow/shard/choose.py runs before every brief. What there is never called?",
        ],
        edits=[Edit("dayflow/shard/choose.py", old="        _check_reach(run, engine)", new="        pass")],
        check=a_doomed_run_spends_nothing,
        broken_says="that it could not finish",
    ),
    Exercise(
        id="90-stale",
        lesson=90,
        title="Yesterday's verdict on today's mail",
        kind="break",
        task="Someone has simplified the key of the verdicts table. Get a brief of a copy of the small "
        "sample. Then let two messages swap ids, as they might in tomorrow's export, and get another. "
        "Priya's request is now m2. Find out where it went, mend that, and keep the reuse.",
        run=[
            RESET,
            "cp fixtures/inbox_small.json mine.json",
            BRIEF_MINE,
            """sed 's/"m1"/"m0"/; s/"m2"/"m1"/; s/"m0"/"m2"/' fixtures/inbox_small.json > mine.json""",
            BRIEF_MINE,
            "dayflow why m2",
        ],
        hints=[
            "Which run does `dayflow why m2` say that the verdict came from?",
            "See mail_key() in dayflow/shard/verdicts.py. A key must cover all that the answer depends on.",
        ],
        edits=[
            Edit(
                "dayflow/shard/verdicts.py",
                old="_hash(message.fingerprint, str(message.date), message.to, message.cc, message.answered)",
                new="_hash(message.id)",
            )
        ],
        check=changed_mail_is_read_again,
        broken_says="the old mail's verdict",
    ),
    Exercise(
        id="90-one-try",
        lesson=90,
        title="One bad answer",
        kind="break",
        task="With this fault, one specialist answers in prose, and does so again when the harness reminds "
        "it. See what that costs the brief. Then mend it so that one run is enough. Reset before each "
        "run, since stored verdicts would hide the fault.",
        run=[RESET, "dayflow brief --engine shard --fault 'shape:haiku*2'"],
        hints=[
            "A model that has gone wrong in one context often does better in a fresh one.",
            "When does triage() in dayflow/shard/engine.py ask again?",
        ],
        edits=[Edit("dayflow/shard/engine.py", old="TRIES = 3", new="TRIES = 1")],
        check=one_failure_loses_nothing,
        broken_says="left unread",
    ),
    Exercise(
        id="90-next-morning",
        lesson=90,
        title="Price the next morning",
        kind="measure",
        task="Run the same brief twice, and compare the two cost tables. Work out the bill for a morning "
        "that brings ten new messages. Which leg would you make cheaper next, and what would you lose?",
        run=[RESET, *["dayflow brief --engine shard --inbox large"] * 2],
        hints=["Try --model claude-haiku-5-5, and then a smaller DIGEST_ITEMS in dayflow/shard/lists.py."],
        check=two_mornings,
    ),
]
