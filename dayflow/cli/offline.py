import sys
import threading
from contextlib import suppress
from typing import Annotated

from typer import Option

from dayflow import checkout
from dayflow.errors import UsageError


def offline(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    pace: Annotated[bool, Option("--pace", help="Replies take model-like time.")] = False,
    fault: Annotated[list[str] | None, Option(help="Misbehave, as in 529:calendar. Repeatable.")] = None,
    gullible: Annotated[bool, Option("--gullible", help="Obey orders in mail, to test defences.")] = False,
    until_eof: Annotated[bool, Option("--until-eof", help="Stop when standard input closes.")] = False,
) -> None:
    """Serve the offline model alone, for your own scripts."""
    from dayflow.offline import OfflineModel, roles

    decide = checkout.require("dayflow.offline.gullible", "--gullible").decide if gullible else roles.decide
    try:
        model = OfflineModel(decide, pace=pace, faults=fault or (), port=port, remember=0)
    except ValueError as error:
        raise UsageError(str(error)) from error
    except OSError as error:
        raise UsageError(f"Cannot listen on port {port}: {error.strerror}. Try --port 0.") from error
    with model, suppress(KeyboardInterrupt):
        print(model.url, flush=True)
        print("Set ANTHROPIC_BASE_URL to this address, with any ANTHROPIC_API_KEY.", file=sys.stderr)
        if until_eof:
            sys.stdin.read()
        else:
            threading.Event().wait()
