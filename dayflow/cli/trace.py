import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dayflow.cli.options import TextOrJson
from dayflow.errors import UsageError
from dayflow.settings import Settings
from dayflow.text import count, one_line, visible

if TYPE_CHECKING:
    from rich.console import Console

    from dayflow.store.transcripts import Delivery

RETURNED_SHOWN = 400  # characters
RECEIVED_SHOWN = 3000  # room for all of the harness's 2 KB preview


def trace(
    run: Annotated[str, Argument(help="Any part of a run's id. Default: the latest run.")] = "",
    full: Annotated[bool, Option("--full", help="Print the start of each result. They hold mail.")] = False,
    format: TextOrJson = "text",
    whole: Annotated[bool, Option("--whole", help="Print each result to its end.")] = False,
    leg: Annotated[str, Option(help="Only the calls that this leg made.")] = "",
    tool: Annotated[str, Option(help="Only the calls to this tool.")] = "",
) -> None:
    """Compare tool results with what the model received."""
    from dayflow.cli import render
    from dayflow.store.transcripts import deliveries, find

    past = find(Settings(), run)
    found = _only(_only(deliveries(Settings(), past), "leg", leg), "tool", tool)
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
    for delivery in found if full or whole else ():
        out.print(f"\n{delivery.call.leg}: {one_line(delivery.call.tool)} returned", style="bold")
        _print_start(out, delivery.call.returned, None if whole else RETURNED_SHOWN)
        if delivery.differs:
            out.print("The model received", style="bold red")
            _print_start(out, delivery.received or "nothing", None if whole else RECEIVED_SHOWN)


def _only(found: list["Delivery"], field: str, wanted: str) -> list["Delivery"]:
    if not wanted:
        return found
    names = dict.fromkeys(getattr(delivery.call, field) for delivery in found)
    if wanted not in names:
        others = f"Use one of: {one_line(', '.join(names))}." if names else "The run called no tool."
        raise UsageError(f"No call matches --{field} {wanted!r}. {others}")
    return [delivery for delivery in found if getattr(delivery.call, field) == wanted]


def _print_start(out: "Console", text: str, most: int | None) -> None:
    start = text[:most]
    out.print(visible(start), soft_wrap=True)
    if rest := len(text) - len(start):
        out.print(f"… and {count(rest, 'more character')}. See them with --whole.", style="dim")


def _size(text: str) -> str:
    return f"{len(text.encode(errors='replace')) / 1000:.1f} KB"
