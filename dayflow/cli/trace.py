import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from dayflow.cli.options import TextOrJson
from dayflow.settings import Settings
from dayflow.text import count, one_line, visible


def trace(
    run: Annotated[str, Argument(help="Any part of a run's id. Default: the latest run.")] = "",
    full: Annotated[bool, Option("--full", help="Print the results themselves. They hold mail.")] = False,
    format: TextOrJson = "text",
) -> None:
    """Compare tool results with what the model received."""
    from dayflow.cli import render
    from dayflow.store.transcripts import deliveries, find

    past = find(Settings(), run)
    found = deliveries(Settings(), past)
    if format == "json":
        calls = [asdict(d.call) | {"received": d.received, "differs": d.differs} for d in found]
        return render.print_json({"run": past.id, "engine": past.label, "calls": calls})

    out = render.console()
    out.print(f"Run {past.id} ({past.label}): {count(len(found), 'tool call')}", style="bold")
    listing = render.table(("leg", "call"), ("tool returned", "model received", ""))
    for delivery in found:
        call, received = delivery.call, delivery.received
        arguments = one_line(json.dumps(call.args, ensure_ascii=False)) if call.args else ""
        listing.add_row(
            call.leg,
            f"{one_line(call.tool)} {arguments if len(arguments) <= 30 else arguments[:29] + '…'}",
            _size(call.returned),
            "nothing" if received is None else _size(received),
            "≠" if delivery.differs else "",
            style="red" if delivery.differs else None,
        )
    if found:
        out.print(listing)
    if cut := sum(d.differs and d.received is not None for d in found):
        out.print(
            f"≠ The harness changed {count(cut, 'result')} on the way. See how with --full.", style="red"
        )
    if unsent := sum(d.received is None for d in found):
        out.print(f"≠ {count(unsent, 'result')} never reached a model: the leg ended first.", style="red")
    if found and not cut and not unsent:
        out.print("The model received every result as the tool returned it.")
    for delivery in found if full else ():
        out.print(f"\n{delivery.call.leg}: {one_line(delivery.call.tool)} returned", style="bold")
        out.print(visible(delivery.call.returned), soft_wrap=True)
        if delivery.differs:
            out.print("The model received", style="bold red")
            out.print(visible(delivery.received or "nothing"), soft_wrap=True)


def _size(text: str) -> str:
    return f"{len(text.encode(errors='replace')) / 1000:.1f} KB"
