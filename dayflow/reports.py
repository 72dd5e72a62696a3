"""A report's shape is a contract. The synthesiser cannot check a report against the source, so code does."""

import re

from dayflow import failures
from dayflow.legs import Leg, LegFailed
from dayflow.run import Run

# The parts of each report, in order, and how many fields their rows have.
SHAPES = {
    "inbox": {"NEEDS_REPLY": 5, "DEADLINES": 3, "SKIPPED": 2},
    "calendar": {"EVENTS": 3, "CLASHES": 3},
    "tasks": {"OVERDUE": 4, "TODAY": 4, "LATER": 4},
}


def unavailable(source: str, code: str) -> str:
    return f"{source.upper()}_UNAVAILABLE: {code}"


def checked(run: Run, leg: Leg, report: str) -> str:
    """The report of the specialist on this leg, with nothing before it. Raises LegFailed for a bad one."""
    if leg.name not in SHAPES:  # a specialist of your own, until you give it a shape
        return report
    # Whether a source is missing is for code to say. A model may have been talked into claiming so.
    if error := run.missing().get(leg.name):
        return unavailable(leg.name, error.code)
    if re.fullmatch(r"\w+_UNAVAILABLE:.*", report.strip()):
        raise LegFailed(leg, "gave_up", "It said that its source was unavailable, but it is not. Try again.")

    shape = SHAPES[leg.name]
    lines = [line.strip() for line in report.split("\n") if line.strip() and not line.startswith("```")]
    parts = [line for line in lines if line in shape]
    if parts != list(shape):
        raise failures.bad_shape(leg, f"expected the parts {', '.join(shape)}, once each")
    lines = lines[lines.index(parts[0]) :]
    for line in lines:
        if line in shape:
            part = line
        elif line.lower() != "- none" and not (line.startswith("- ") and line.count("|") + 1 == shape[part]):
            raise failures.bad_shape(leg, f"a row under {part} does not have {shape[part]} fields")
    return "\n".join(lines)
