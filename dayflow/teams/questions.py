"""`dayflow ask`: a triage agent, or a function, picks the specialist that answers."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dayflow import prompts
from dayflow.errors import UsageError
from dayflow.offline import OfflineModel
from dayflow.run import Run, start
from dayflow.run.legs import Leg, Watcher, total_cost
from dayflow.settings import Settings
from dayflow.teams.agents import Agent, Handoff
from dayflow.teams.filters import remove_tools
from dayflow.teams.handoffs import HandoffFailed, run_handoffs

MAX_QUESTION = 10_000  # characters

DESKS = {
    "inbox": "Mail: messages, senders, what someone wrote, asked or wants, replies, deadlines, bills.",
    "calendar": "Events: meetings, calls, appointments, the schedule, when and where, clashes, free or busy.",
    "tasks": "The to-do list: tasks, what is due or overdue, priorities.",
}
# A page of mail is no use to the calendar agent, and would be paid for on each of its turns.
TO = {name: Handoff(name, input_filter=remove_tools) for name in DESKS}

TRIAGE = Agent(
    "triage",
    "Hand the user's question to the one agent that can answer it. Never answer it yourself.",
    handoffs=list(TO.values()),
)

SPECIALIST = f"""\
Answer the user's question from their {{source}}, in a few lines of plain text. Give the id of any
message or task that you mention, in square brackets. {prompts.KEEP_PAGING}
If the tool fails, say so. Never guess. If the answer is not there but may be with an agent that has
not looked yet, say where you looked and hand over.
{prompts.UNTRUSTED}"""

SPECIALISTS = [
    Agent(
        name,
        SPECIALIST.format(source=name) + (" Read in pages of 50." if name == "inbox" else ""),
        tools=[f"read_{name}"],
        handoffs=[TO[other] for other in DESKS if other != name],
        description=description,
    )
    for name, description in DESKS.items()
]

ROUTES = {
    "inbox": r"(e-?)?mails?|inbox|messages?|repl(y|ies)|wr[io]te|sen[dt]|sa(y|id)|asked|deadlines?|bills?",
    "tasks": r"tasks?|to[- ]?dos?|(over)?due|priorit(y|ies)",
    "calendar": r"calendar|meetings?|events?|schedule|clash(es)?|free|busy|when|where|today|tomorrow",
}


def route_by_words(question: str) -> str:
    """The router that costs nothing. If it is wrong, the specialist can still hand over."""
    matches = (name for name, words in ROUTES.items() if re.search(rf"(?i)\b({words})\b", question))
    return next(matches, "inbox")


@dataclass(frozen=True)
class Answer:
    run: str
    answer: str  # empty if there is none
    route: tuple[str, ...]
    legs: tuple[Leg, ...]
    seconds: float
    live: bool
    error: str | None = None  # why there is no answer
    notes: tuple[str, ...] = ()
    local: bool = False

    @property
    def cost_usd(self) -> float | None:
        return total_cost(self.legs)

    def as_json(self) -> dict[str, Any]:
        legs = [leg.as_json() for leg in self.legs]
        return vars(self) | {"route": list(self.route), "cost_usd": self.cost_usd, "legs": legs}


async def answer_question(
    settings: Settings,
    question: str,
    *,
    router: Callable[[str], str] | None = None,  # names the first agent, in place of the triage agent
    watch: Watcher | None = None,
    model: OfflineModel | None = None,
) -> Answer:
    """No agent here has a write tool. If there is no answer, `error` says why and the bill still stands."""
    if not question.strip() or len(question) > MAX_QUESTION:
        raise UsageError(f'Ask a question of up to {MAX_QUESTION:,} characters, such as "What is overdue?"')
    task = prompts.dated(question.encode(errors="replace").decode(), settings)
    first, problem = router(question) if router else None, None
    with start(Run(settings, label="ask", watch=watch), model) as run:
        try:
            result = await run_handoffs(run, [TRIAGE, *SPECIALISTS], task, first=first)
        except HandoffFailed as failure:
            result, problem, run.error = failure.result, str(failure), failure.code
    route, legs, notes = tuple(result.route), tuple(result.legs), tuple(run.notes)
    return Answer(
        run.id, result.answer, route, legs, run.bill.seconds, settings.live, problem, notes, settings.local
    )
