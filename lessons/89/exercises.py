from dayflow.course.kit import Edit, Exercise, dayflow, expect


def everything_is_found() -> str:
    (sdk,) = dayflow("eval", "--set", "large", "--engine", "sdk", "--format", "json").json()["engines"]
    unread = [miss["id"] for miss in sdk["misses"] if miss["kind"] == "missed" and miss["unread"]]
    expect(not unread, f"Recall is {sdk['recall']:.0%}. These requests were never read: {', '.join(unread)}.")
    expect(sdk["recall"] == sdk["read"] == 1, f"Recall is {sdk['recall']:.0%}, with {sdk['read']:.0%} read.")
    return "The agent read all the mail and found every request."


def bad_briefs_score_badly() -> str:
    from datetime import date

    from dayflow.brief import Brief, Item
    from dayflow.evals.answers import Answers
    from dayflow.evals.score import score

    inbox = [f"m{number}" for number in range(1, 11)]

    def scored(*listed: str) -> tuple[float | None, float | None]:
        sections = {"Needs a reply": tuple(Item("Answer this", (id,)) for id in listed)}
        brief = Brief("", "sdk", date(2026, 3, 10), False, (), 0.0, 10, 10, sections)
        result = score(brief, Answers(needs_reply=("m1", "m2")), inbox, inbox)
        return result.recall, result.precision

    saw = "Two of ten messages need a reply. A brief that lists {} got recall and precision of {}."
    expect(scored(*inbox) == (1, 0.2), saw.format("all ten", scored(*inbox)))
    expect(scored("m1") == (0.5, 1), saw.format("one of the two", scored("m1")))
    expect(scored("m1", "m2") == (1, 1), saw.format("just those", scored("m1", "m2")))
    return "Listing everything now costs precision, and listing too little costs recall."


def baseline() -> str:
    result = dayflow("eval", "--set", "hard", "--engine", "loop", "--format", "json").ok().json()
    (rules,), about = result["engines"], result["set"]
    worst = max(rules["categories"], key=lambda row: row["missed"] + row["false_alarms"])
    return (
        f"The offline rules: recall {rules['recall']:.0%}, precision {rules['precision']:.0%}. "
        f"They do worst on {worst['category']}. Listing every message: recall 100%, "
        f"precision {about['needs_reply'] / about['messages']:.0%}."
    )


EXERCISES = [
    Exercise(
        id="89-shorter-prompt",
        lesson=89,
        title="A tidier prompt loses mail",
        kind="break",
        task=(
            "Someone has shortened a prompt. The brief still has four tidy sections, and it costs less. "
            "Run the eval, work out from the misses where the fault lies, and mend it."
        ),
        run=["dayflow eval --set large --engine sdk,orch --min-recall 1"],
        hints=[
            "Were the missed messages misjudged, or never read? What do their ids have in common?",
            "Only one engine is affected. Compare BRIEFER with INBOX_TRIAGE in dayflow/prompts.py.",
            "Nothing tells the agent to ask for a second page. Put KEEP_PAGING back.",
        ],
        edits=[
            Edit(
                "dayflow/prompts.py",
                old=" {KEEP_PAGING}\nIf a source fails",
                new="\nIf a source fails",
            )
        ],
        check=everything_is_found,
        broken_says="never read",
    ),
    Exercise(
        id="89-kind-scorer",
        lesson=89,
        title="A scorer that cannot say no",
        kind="break",
        task=(
            "The scorer has a bug, and the large sample cannot show it: a perfect brief still scores 100%. "
            "Find the figure on the hard set that disagrees with the list of misses, then mend the scorer."
        ),
        run=["dayflow eval --set large", "dayflow eval --set hard"],
        hints=[
            "Count the false alarms. Can precision really be what the table says?",
            "In dayflow/evals/score.py, what is precision a share of?",
        ],
        edits=[
            Edit(
                "dayflow/evals/score.py",
                old="share(len(found), len(listed) + len(baseless))",
                new="share(len(found), len(found) + len(baseless))",
            )
        ],
        check=bad_briefs_score_badly,
        broken_says="lists all ten",
    ),
    Exercise(
        id="89-baseline",
        lesson=89,
        title="What is there to beat?",
        kind="measure",
        task=(
            "Guess which kind of mail the offline rules do worst on, then score the hard set. Work out the "
            "recall and precision of a brief that lists every message. Do the rules beat it? With a key, add "
            "--live --repeat 3 --budget 1 and see whether Claude beats both."
        ),
        run=["dayflow eval --set hard"],
        hints=["The first line of the output says how many messages there are, and how many need a reply."],
        check=baseline,
    ),
]
