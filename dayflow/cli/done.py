from typing import Annotated

import typer

from dayflow.settings import Settings


def done(ids: Annotated[list[str], typer.Argument(help="As the brief shows them, such as df1.")]) -> None:
    """Tick off a task that was found in mail."""
    from dayflow.store.tasks import mark_done

    for id in ids:
        typer.echo(f"Done: {mark_done(Settings().store, id).title}")
