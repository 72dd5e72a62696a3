from dayflow.brief.reports import read_report
from dayflow.run import Run
from dayflow.run.legs import Leg


def _report(run: Run, leg: Leg, report: str) -> str:
    return read_report(run, leg, [report])


checked = _report
