from typing import Annotated, Literal

from typer import Argument, Option

from dayflow.cli.options import MODELS, SOURCES, TextOrJson, Verbose, with_settings
from dayflow.errors import DayflowError
from dayflow.settings import Settings
from dayflow.text import one_line, visible


@with_settings(SOURCES, MODELS)
def ask(
    settings: Settings,
    question: Annotated[str, Argument(help='In quotes, as in "Am I free at 3pm?"')],
    router: Annotated[Literal["model", "code"], Option(help="What picks the agent that answers.")] = "model",
    format: TextOrJson = "text",
    verbose: Verbose = False,
) -> None:
    """Ask about your inbox, calendar or tasks."""
    import asyncio

    from rich.text import Text

    from dayflow.brief import OFFLINE
    from dayflow.cli import render
    from dayflow.cli.progress import progress
    from dayflow.teams import answer_question, route_by_words

    with progress(verbose, live=settings.live, local=settings.local) as watch:
        choose = route_by_words if router == "code" else None
        result = asyncio.run(answer_question(settings, question, router=choose, watch=watch))

    if format == "json":
        render.print_json(result.as_json())
    else:
        out = render.console()
        for line in visible(result.answer).splitlines():
            render.hanging(out, "", Text(line))
        saving = " (chosen by code, which saved the triage agent's request)" if choose else ""
        out.print(f"\nRoute: {' → '.join(result.route)}{saving}", style="dim")
        for note in result.notes + (() if result.live or result.local else (OFFLINE,)):
            render.hanging(out, "! ", Text(one_line(note), style="yellow"))
        render.show_legs(out, result.legs, result.seconds, result.live, result.local)
    if result.error:
        raise DayflowError(result.error)
