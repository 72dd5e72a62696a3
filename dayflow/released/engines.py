"""An engine was a module with `write(run)`, which returned the brief as Markdown."""

from collections.abc import Awaitable, Callable
from types import ModuleType

from dayflow.brief.assemble import sections_of
from dayflow.brief.evidence import evidence_of
from dayflow.brief.findings import Findings
from dayflow.brief.prose import findings_in
from dayflow.run import Run
from dayflow.run.legs import Leg, LegFailed

AMENDERS = ("dayflow.backlog.corrections", "dayflow.proposals")


def finder(engine: ModuleType) -> Callable[[Run], Awaitable[Findings]]:
    async def find(run: Run) -> Findings:
        written: str | Findings = await engine.write(run)
        if isinstance(written, Findings):
            return written
        leg = run.bill.legs[-1] if run.bill.legs else Leg("engine", "")
        try:
            return findings_in(run, leg, [written])
        except LegFailed as failure:
            leg.error, leg.problem = failure.code, str(failure)
            raise

    return find


def lines_of(run: Run, findings: Findings) -> dict[str, list[str]]:
    return {
        title: [item.text + "".join(f" [{id}]" for id in item.cites + item.invented) for item in items]
        for title, items in sections_of(findings, evidence_of(run)).items()
    }


def as_text(headline: str, sections: dict[str, list[str]]) -> str:
    parts = (
        "\n".join([f"## {title}", *(f"- {line}" for line in lines or ["none"])])
        for title, lines in sections.items()
    )
    return "\n\n".join([headline, *parts]).strip()


def written(run: Run, findings: Findings) -> str:
    return as_text(findings.headline, lines_of(run, findings))
