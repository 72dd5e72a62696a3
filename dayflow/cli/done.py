from datetime import date
from typing import Annotated

import typer

from dayflow import checkout
from dayflow.settings import Settings

Ids = Annotated[list[str], typer.Argument(help="As the brief shows them, such as df1 or i1.")]


def done(ids: Ids, undo: Annotated[bool, typer.Option("--undo", help="Open it again.")] = False) -> None:
    """Tick off something that was found in mail."""
    from dayflow.store.tasks import mark_done, mark_open

    store, word = Settings().store, "Open again" if undo else "Done"
    items = []
    if checkout.has("dayflow.ledger"):
        from dayflow.cli.items import line
        from dayflow.ledger import steering

        ids = steering.tidied(ids)
        # A bare number is no id, and the ledger's error says best what one looks like.
        items = [id for id in ids if steering.ITEM.fullmatch(id) or id.isdigit() or steering.find(store, id)]
        unchanged = {matter.id for matter in steering.named(store, *items) if bool(matter.closing) != undo}
        already = "Already open" if undo else "Already closed"
        for matter in (
            steering.reopen(store, items) if undo else steering.tick_off(store, items, date.today())
        ):
            typer.echo(f"{already if matter.id in unchanged else word}: {line(matter)}")
    for id in ids:
        if id not in items:
            typer.echo(f"{word}: {(mark_open if undo else mark_done)(store, id).title}")
