import json
from contextlib import ExitStack

import pytest

from dayflow.offline import OfflineModel
from dayflow.settings import Settings
from dayflow.teams import open_run


@pytest.fixture
def scripted():
    """A run and its endpoint, which gives these replies in order and then repeats the last."""

    def begin(*replies, decide=None, faults=(), **settings):
        queue = list(replies)
        decide = decide or (lambda _: queue.pop(0) if len(queue) > 1 else queue[0])
        model = models.enter_context(OfflineModel(decide, faults=faults))
        return open_run(Settings(**settings), model=model), model

    with ExitStack() as models:
        yield begin


@pytest.fixture
def as_json(cli):
    def run(*args, code=0):
        ran = cli(*args, "--format", "json")
        assert ran.exit_code == code, ran.stderr
        return json.loads(ran.stdout)

    return run
