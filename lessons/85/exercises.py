import json
from typing import Any

from dayflow.course.kit import ROOT, Edit, Exercise, brief, dayflow, expect

ORCH_LARGE = ("--engine", "orch", "--inbox", "large")
ESTIMATES = "These are offline estimates at list prices."


def the_nine() -> set[str]:
    return set(json.loads((ROOT / "fixtures" / "inbox_large.answers.json").read_text())["needs_reply"])


def expect_the_inbox(run: Any) -> None:
    leg = next(leg for leg in run["legs"] if leg["name"] == "inbox")
    expect(
        "inbox" not in run["unavailable"],
        f"The brief shipped without the inbox ({leg['error']}), and that leg still cost "
        f"${leg['cost_usd']:.4f}. {leg['problem']}",
    )


def expect_the_nine(run: Any) -> str:
    expect_the_inbox(run)
    found, read = the_nine() & set(run["needs_reply"]), run["inbox"]["read"]
    summary = f"The specialist read {read} of 120 messages, and found {len(found)} of the nine."
    expect(read == 120 and found == the_nine(), summary)
    return summary


def the_whole_inbox_is_read() -> str:
    return expect_the_nine(brief(*ORCH_LARGE))


def nothing_is_cut() -> str:
    run = brief(*ORCH_LARGE)
    for call in dayflow("trace", "--format", "json").ok().json()["calls"]:
        returned, received = len(call["returned"]) // 1000, len(call["received"] or "") // 1000
        expect(not call["differs"], f"The hook saw {returned} KB, and the model received {received} KB.")
    return expect_the_nine(run)


def the_calendar_is_todays() -> str:
    schedule = [item["text"] for item in brief("--engine", "orch")["sections"]["Schedule"]]
    expect(
        any("Roadmap review" in line for line in schedule),
        f"The calendar was read for the wrong day. The schedule for 10 March came out as {schedule}.",
    )
    return f"The schedule has the {len(schedule)} events of 10 March."


def the_report_has_its_shape() -> str:
    run = brief("--engine", "orch")
    expect_the_inbox(run)
    expect(run["needs_reply"] == ["m1", "m3", "m5"], f"The report passed, but gave {run['needs_reply']}.")
    return "The report passed the check, and all three requests reached the brief."


def five_messages() -> str:
    return dayflow("compare", "--engines", "sdk,orch", "--pace").ok().stdout


def routing_and_isolation() -> str:
    def costs(*args: str) -> list[float]:
        result = dayflow("compare", "--inbox", "large", "--format", "json", *args).ok().json()
        return [run["cost_usd"] for run in result["runs"]]

    single, routed = costs("--engines", "sdk,orch")
    [unrouted] = costs("--engines", "orch", "--specialist-model", "claude-sonnet-5-5")
    return (
        f"One agent:               ${single:.4f}\n"
        f"Split, on one model:     ${unrouted:.4f}   isolation: {unrouted - single:+.4f}\n"
        f"Split, with routing:     ${routed:.4f}   routing:   {routed - unrouted:+.4f}\n{ESTIMATES}"
    )


def offline_baseline() -> str:
    result = dayflow("compare", "--engines", "sdk,orch", "--inbox", "large", "--format", "json").ok().json()
    lines = [f"These need a reply: {', '.join(sorted(the_nine(), key=lambda id: int(id[1:])))}."]
    for run in result["runs"]:
        missed = ", ".join(sorted(the_nine() - set(run["needs_reply"]))) or "none"
        lines.append(f"{run['engine']}, offline: missed {missed}, for ${run['cost_usd']:.4f}.")
    return "\n".join([*lines, f"{ESTIMATES} A check never goes live: hold your own runs against these."])


EXERCISES = [
    Exercise(
        id="85-max-turns",
        lesson=85,
        title="A specialist runs out of turns",
        kind="break",
        task="The inbox specialist now has three turns, which is plenty for five messages. See what the "
        "brief says about 120, and what the failed leg cost. Then mend it.",
        run=["dayflow brief --engine orch --inbox large"],
        hints=[
            "How many pages is the large inbox? Each takes a turn, and the report takes one more.",
            "See SPECIALISTS in dayflow/orchestrate.py. At what size of inbox will your fix fail too?",
        ],
        edits=[Edit("dayflow/orchestrate.py", old="max_turns=10", new="max_turns=3")],
        check=the_whole_inbox_is_read,
        broken_says="without the inbox (max_turns)",
    ),
    Exercise(
        id="85-big-page",
        lesson=85,
        title="One big page",
        kind="break",
        task="To save turns, someone lifted the page caps and asked for 200 messages at once. "
        "No tool fails, and the nine requests are gone. Find out where.",
        run=["dayflow brief --engine orch --inbox large", "dayflow trace"],
        hints=[
            "`dayflow trace --full` prints what the model received.",
            "Mending the prompt would pass. But the caps in dayflow/tools.py hold whatever is asked.",
        ],
        edits=[
            Edit("dayflow/tools.py", old="MAX_LIMIT = 50", new="MAX_LIMIT = 500"),
            Edit("dayflow/tools.py", old="MAX_RESULT = 40_000", new="MAX_RESULT = 400_000"),
            Edit(
                "dayflow/prompts.py",
                old="Judge every message.\nRead the inbox in pages of 25.",
                new="Judge every message.\nRead the inbox in pages of 200.",
            ),
        ],
        check=nothing_is_cut,
        broken_says="The hook saw 66 KB, and the model received 2 KB",
    ),
    Exercise(
        id="85-no-date",
        lesson=85,
        title="A specialist is not told the date",
        kind="break",
        task="Nadia's day has gone empty. Watch which day the calendar specialist asks for, and "
        "work out where it got that from.",
        run=["dayflow brief --engine orch -v"],
        hints=[
            "A specialist knows only its own request. With no date there, it believes the harness.",
            "Compare the request in run_specialist() with the one in synthesise().",
        ],
        edits=[
            Edit(
                "dayflow/orchestrate.py",
                old="prompts.dated(specialist.request, run.settings)",
                new="specialist.request",
            )
        ],
        check=the_calendar_is_todays,
        broken_says="read for the wrong day",
    ),
    Exercise(
        id="85-no-template",
        lesson=85,
        title="A report with no template",
        kind="break",
        task="The inbox specialist reads every message, and answers in its own words. See what becomes of "
        "that answer. Mend it without loosening the check.",
        run=["dayflow brief --engine orch"],
        hints=[
            "The note names the parts that the check expects. Where would the model learn of them?",
            "Compare the end of INBOX_TRIAGE in dayflow/prompts.py with the end of CALENDAR_REVIEW.",
        ],
        edits=[Edit("dayflow/prompts.py", old="{INBOX_TEMPLATE}", new="Tell me what you found.")],
        check=the_report_has_its_shape,
        broken_says="without the inbox (bad_shape)",
    ),
    Exercise(
        id="85-five-messages",
        lesson=85,
        title="Choose an engine for five messages",
        kind="measure",
        task="Most mornings bring five messages, not 120. Work out what each engine costs in a year of "
        "such mornings, in dollars and in minutes of waiting. Which would you ship, and why?",
        run=["dayflow compare --engines sdk,orch --pace"],
        hints=["Count the prompts and contracts that you must maintain as part of the price."],
        check=five_messages,
    ),
    Exercise(
        id="85-routing",
        lesson=85,
        title="Split the saving into routing and isolation",
        kind="measure",
        task="Going from sdk to orch changes two things at once. Change one at a time, and put a figure on "
        "each. Guess the sign of each first.",
        run=[
            "dayflow compare --engines sdk,orch --inbox large",
            "dayflow compare --engines sdk,orch --inbox large --specialist-model claude-sonnet-5-5",
        ],
        hints=["Isolation is the step from one agent to four on the same model. Routing is the rest."],
        check=routing_and_isolation,
    ),
    Exercise(
        id="85-live",
        lesson=85,
        title="Which engine misses what, live",
        kind="measure",
        task="This one needs ANTHROPIC_API_KEY and spends real money, capped here at about 50 cents. "
        "Run both engines on the large inbox. Hold each needs_reply against "
        "fixtures/inbox_large.answers.json, and "
        "read the messages that were missed. Run it again before you conclude anything.",
        run=["dayflow compare --engines sdk,orch --inbox large --live --budget 0.50 --format json"],
        hints=["Two of the nine are worded as notices: one from HR, and one from a school."],
        check=offline_baseline,
    ),
]
