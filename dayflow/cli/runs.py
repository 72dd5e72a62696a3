from typing import Annotated

from typer import Option

from dayflow.cli.options import TextOrJson
from dayflow.settings import Settings


def runs(
    limit: Annotated[int, Option(min=1, max=10**9, help="How many to list.")] = 20,
    format: TextOrJson = "text",
) -> None:
    """List past runs, newest first."""
    from dayflow.cli import render
    from dayflow.run.legs import total_cost
    from dayflow.store import history

    past = history.recent(Settings().store, limit)
    if format == "json":
        return render.print_json([run.as_json() for run in past])
    out = render.console()
    if not past:
        return out.print("No runs yet. Make one with `dayflow brief`.")
    listing = render.table(("run", "engine", "inbox", "mode", "outcome"), ("dollars", "time"))
    for run in past:
        failed = sum(bool(leg.error) for leg in run.legs)
        listing.add_row(
            run.id,
            run.label,
            run.scope.removeprefix("sample:"),
            "live" if run.live else "local" if run.local else "offline",
            run.error or (f"{failed} failed" if failed else "ok"),
            "-" if run.local else render.dollars(total_cost(run.legs)),
            f"{run.seconds:.1f}s",
        )
    out.print(listing)
    if not all(run.live or run.local for run in past):
        out.print(render.ESTIMATES, style="dim")
