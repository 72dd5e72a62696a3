import json
from dataclasses import replace

import pytest

from dayflow.engines import write_brief
from dayflow.offline import OfflineModel, roles
from dayflow.settings import Settings


def page_of(request):
    """The messages that a specialist was sent."""
    lines = request.task.split("\n") if "StructuredOutput" in request.tools else []
    return [json.loads(line) for line in lines if line.startswith("{")]


class Desk:
    """An inbox in a file, and briefs of it through the real harness."""

    def __init__(self, path):
        self.path = path
        self.settings = Settings(engine="shard", inbox=str(path), since="all")

    @staticmethod
    def mail(number, body=None, **fields):
        """Every third one needs a reply."""
        usual = "Could you send me the figures by 13 March?" if number % 3 == 0 else "The office is painted."
        return {
            "id": f"m{number}",
            "from": f"Ann Lee <ann{number}@example.com>",
            "to": "me@example.com",
            "date": "2026-03-09T09:00:00+00:00",
            "subject": f"Note {number}",
            "body": body or usual,
        } | fields

    def fill(self, mails):
        self.mails = (
            [self.mail(number) for number in range(1, mails + 1)] if isinstance(mails, int) else mails
        )
        self.path.write_text(json.dumps(self.mails))
        return self

    async def brief(self, decide=roles.decide, faults=(), **changes):
        with OfflineModel(decide, faults=faults) as self.model:
            return await write_brief(replace(self.settings, **changes), model=self.model)

    page_of = staticmethod(page_of)

    @property
    def sent(self):
        """The ids that crossed the wire to a specialist in the last brief."""
        return sorted(mail["id"] for each in self.model.exchanges for mail in page_of(each.request))


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path / "inbox.json")
