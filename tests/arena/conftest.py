import pytest

from dayflow.arena import mechanisms
from dayflow.arena.endpoint import ArenaEndpoint
from dayflow.arena.trials import Result, audit


@pytest.fixture
def in_process():
    """`runner.run` for our own entries, without the seconds that a new process spends on imports."""
    with ArenaEndpoint() as endpoint:

        async def run(trials, watch=None, instead=None):
            results = {}
            for trial in trials:
                team, mechanism = trial.team(endpoint.url), instead or getattr(mechanisms, trial.mechanism)
                answers = tuple([await mechanism(team, team.task(question)) for question in trial.questions])
                exchanges = tuple(endpoint.take())
                results[trial] = Result(trial, exchanges, answers, audit(trial, exchanges, answers))
            return results

        yield run
