from collections.abc import Collection
from datetime import date
from typing import Any

from dayflow.shard.answers import verdicts_in
from dayflow.shard.shapes import Verdict


def _by_id(answer: Any, asked: Collection[str]) -> dict[str, Verdict]:
    return verdicts_in(answer, dict.fromkeys(asked, date.today()))


checked = _by_id
