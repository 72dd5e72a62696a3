"""What an exercise is, where they are found, and how one is checked."""

import importlib.util
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dayflow.course import builds, manifest, sandbox
from dayflow.course.builds import Build
from dayflow.course.edits import Edit
from dayflow.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class Exercise:
    id: str  # the lesson's number, then a name: "85-max-turns"
    lesson: int
    title: str
    kind: Literal["break", "measure"]
    task: str
    run: Sequence[str]  # the commands that show it
    hints: Sequence[str]
    check: Callable[[], str | None]  # raises kit.Failed, or returns what it saw
    edits: Sequence[Edit] = ()
    broken_says: str = ""  # words that the check must print while broken

    def __post_init__(self) -> None:
        breaks = self.kind == "break"
        rules = {
            f"an id that starts with {self.lesson}-": self.id.startswith(f"{self.lesson}-"),
            "the kind break or measure": self.kind in ("break", "measure"),
            "a list for `run`": bool(self.run) and not isinstance(self.run, str),
            "a list of hints": bool(self.hints) and not isinstance(self.hints, str),
            "edits and `broken_says` if it breaks, else neither": (
                bool(self.edits) == bool(self.broken_says) == breaks
            ),
        }
        for rule, kept in rules.items():
            if not kept:
                raise UsageError(f"Exercise {self.id} needs {rule}. See docs/authoring.md.")


def load(root: Path) -> list[Exercise]:
    """The breaks and measurements of this checkout: its lesson's and the earlier ones, or all on main."""
    found: list[Exercise] = []
    for lesson in manifest.lessons(root):
        path = root / "lessons" / str(lesson.number) / "exercises.py"
        if path.is_file():
            spec = importlib.util.spec_from_file_location(f"exercises_{lesson.number}", path)
            assert spec and spec.loader
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            found += module.EXERCISES
    return found


def every(root: Path) -> list[Exercise | Build]:
    """Those and the build exercises, in the order in which a learner meets them."""
    found: list[Exercise | Build] = [*load(root)]
    found += [build for lesson in manifest.lessons(root) if (build := builds.of_lesson(root, lesson.number))]
    return sorted(found, key=lambda exercise: exercise.lesson)


def find(root: Path, name: str) -> Exercise | Build:
    for exercise in every(root):
        if exercise.id == name:
            return exercise
    here = manifest.current(root)
    for lesson in manifest.lessons(root):
        if here and lesson.number > here and name.startswith(f"{lesson.number}-"):
            raise UsageError(
                f"Exercise {name} belongs to lesson {lesson.number}. "
                f"Go there with `dayflow lesson start {lesson.number}`."
            )
    raise UsageError(f"There is no exercise {name}. See `dayflow exercise list`.")


def check(root: Path, exercise: Exercise) -> tuple[bool, str]:
    """Whether the checkout's code passes, and what the check saw."""
    for path in sorted({edit.path for edit in exercise.edits if edit.path.endswith(".py")}):
        if error := syntax_error(root, path):
            return False, error
    with sandbox.scratch() as folder:
        env = sandbox.environment(root, folder)
        judge = "import sys; from dayflow.course.kit import judge; sys.exit(judge(sys.argv[1]))"
        code, said = sandbox.run([sys.executable, "-c", judge, exercise.id], folder / "home", env)
    return code == 0, said.rstrip()


def syntax_error(root: Path, path: str) -> str | None:
    try:
        compile((root / path).read_bytes(), path, "exec")
    except SyntaxError as error:
        where = f"{path}, line {error.lineno}"
        return f"{where}: {type(error).__name__}: {error.msg}\n{(error.text or '').rstrip()}"
    except FileNotFoundError:
        return f"{path} is missing. Get it back with `git restore {path}`."
    return None
