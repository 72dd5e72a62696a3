"""The parts in a team: a router, a specialist with a question, and the members of a swarm."""

from dayflow.offline import ours
from dayflow.offline.request import Reply, Request
from dayflow.offline.teams import members, questions


def answer(request: Request) -> Reply | None:
    if not ours.is_team(request):
        return None
    return members.answer(request) or questions.answer(request)
