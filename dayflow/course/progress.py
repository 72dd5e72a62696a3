"""Which exercises the learner has passed. It is kept in the workshop, which no checkout touches."""

from pathlib import Path

from dayflow.course.builds import WORKSHOP
from dayflow.errors import DayflowError

PASSED = ".passed"  # holds an empty file for each


def workshop(root: Path) -> Path:
    """Make the folder. It ignores itself, and so stays out of git at a commit of any age."""
    folder = root / WORKSHOP
    try:
        (folder / PASSED).mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    except OSError as error:
        raise DayflowError(
            f"Cannot write in {folder}: {error.strerror}. It must be a folder of yours."
        ) from None
    return folder


def passed(root: Path) -> set[str]:
    return {path.name for path in (root / WORKSHOP / PASSED).glob("*")}


def passed_in(root: Path, lesson: int) -> set[str]:
    return {name for name in passed(root) if name.startswith(f"{lesson}-")}


def record(root: Path, name: str) -> None:
    (workshop(root) / PASSED / name).touch()


def forget(root: Path, name: str) -> None:
    (root / WORKSHOP / PASSED / name).unlink(missing_ok=True)
