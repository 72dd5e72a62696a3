"""`dayflow exercise`: break the pipeline, mend it, and have the mend checked."""

import json
import textwrap
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dayflow.checkout import ROOT, lesson

if TYPE_CHECKING:
    from dayflow.course.exercises import Exercise

app = typer.Typer(help="Break the pipeline, mend it, and check your fix.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID", help="From `dayflow exercise list`.")]


@app.command("list")
def list_(format: Annotated[Literal["text", "json"], typer.Option(help="How to print it.")] = "text") -> None:
    """List the exercises, up to the lesson that is checked out."""
    from dayflow.course import breaking, exercises

    found = exercises.load(ROOT)
    if format == "json":
        rows = [{"id": e.id, "lesson": e.lesson, "title": e.title, "kind": e.kind} for e in found]
        print(json.dumps(rows, indent=2))
        return
    width = max((len(exercise.id) for exercise in found), default=0)
    broken = breaking.still_broken(ROOT)
    for exercise in found:
        title = exercise.title + (" (broken now)" if exercise.id in broken else "")
        start = f"{exercise.id:{width}}  {exercise.kind:7}  "
        print(textwrap.fill(title, 80, initial_indent=start, subsequent_indent=" " * len(start)))
    print("\nBegin either kind with `dayflow exercise break ID`.")


@app.command("break")
def break_(name: Id) -> None:
    """Make the exercise's edit in the source, and say what to run."""
    from dayflow.course import breaking

    exercise = _find(name)
    paths = " and ".join(dict.fromkeys(edit.path for edit in exercise.edits))
    if exercise.kind == "measure":
        did = "This one is a measurement, so nothing was edited."
    else:
        did = f"Edited {paths}." if breaking.break_(ROOT, exercise) else f"Already broken, in {paths}."
    print(f"{exercise.id}: {exercise.title}", _wrap(did), _wrap(exercise.task), sep="\n\n")
    print("\nRun:", *exercise.run, sep="\n  ")
    print(f"\nTo check: dayflow exercise check {name}\nStuck?    dayflow exercise hint {name}")
    if exercise.edits:
        print(f"To undo:  dayflow exercise restore {name}")


@app.command()
def hint(
    name: Id, number: Annotated[int, typer.Argument(min=1, help="Later hints give more away.")] = 1
) -> None:
    """Show a hint."""
    hints = _find(name).hints
    number = min(number, len(hints))
    print(f"Hint {number} of {len(hints)}:\n{_wrap(hints[number - 1])}")
    if number < len(hints):
        print(f"\nFor the next: dayflow exercise hint {name} {number + 1}")


@app.command()
def check(name: Id) -> None:
    """Judge your fix by how it behaves, or take the measurement. Always offline."""
    from dayflow.course import exercises
    from dayflow.text import visible

    exercise = _find(name)
    passed, saw = exercises.check(ROOT, exercise)
    if saw:
        print(visible(saw), end="\n\n")
    if not passed:
        print(f"{name} fails. For a hint: dayflow exercise hint {name}")
        raise typer.Exit(1)
    print(f"{name} passes." if exercise.edits else "Measured offline: tokens and dollars are estimates.")


@app.command()
def restore(name: Id) -> None:
    """Undo this exercise's edit, and keep your other changes."""
    from dayflow.course import breaking, exercises

    changed = breaking.restore(ROOT, _find(name))
    for path, yours in changed.items():
        print(f"Restored {path}.")
        if yours:
            print(f"You had changed those lines. Your version is kept in:\n  {yours}")
        if path.endswith(".py") and (error := exercises.syntax_error(ROOT, path)):
            print(f"An edit outside the exercise's lines still has an error:\n{error}")
    if not changed:
        print("Nothing to restore.")


def warn_if_broken() -> None:
    """`git checkout main` carries an edit along, and on main it would be working on real mail."""
    if lesson() is None and (ROOT / ".exercises").is_dir():
        from dayflow.course import breaking

        for name in breaking.still_broken(ROOT):
            typer.echo(f"This code is broken on purpose. To undo: dayflow exercise restore {name}", err=True)


def _find(name: str) -> "Exercise":
    from dayflow.course import exercises

    return exercises.find(ROOT, name)


def _wrap(text: str) -> str:
    """Fill each paragraph, but leave indented ones, which are code."""
    paragraphs = textwrap.dedent(text).strip().split("\n\n")
    return "\n\n".join(
        part if part.startswith(" ") else textwrap.fill(" ".join(part.split()), 79, break_on_hyphens=False)
        for part in paragraphs
    )
