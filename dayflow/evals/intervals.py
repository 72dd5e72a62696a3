"""A score is uncertain in two ways: another run may differ, and so may other mail."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist, mean


@dataclass(frozen=True)
class Spread:
    mean: float
    low: float
    high: float


def across_runs(values: Iterable[float | None]) -> Spread | None:
    """The lowest and highest of a few runs. Scores bunch at 100%, so no bell curve is assumed."""
    known = [value for value in values if value is not None]
    return Spread(mean(known), min(known), max(known)) if known else None


def across_mail(share: float, messages: int) -> tuple[float, float]:
    """Wilson's 95% interval. Repeats reread the same messages, so only more mail narrows it."""
    pull = NormalDist().inv_cdf(0.975) ** 2 / messages
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return round(centre - reach, 4) + 0.0, round(centre + reach, 4)  # adding 0.0 turns -0.0 into 0.0
