"""Checking an exercise of any kind: in a process of its own, once or at every save."""

import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dayflow.course import breaking, exercises, progress, sandbox, workshop
from dayflow.course.builds import WORKSHOP, Build
from dayflow.course.exercises import Exercise

POLL_SECONDS = 0.3
JUDGE_A_BUILD = "import sys; from dayflow.course.rig import judge; sys.exit(judge(*sys.argv[1:]))"


def check(root: Path, exercise: Exercise | Build) -> tuple[bool, str]:
    """Whether it passes, and what the check saw. The learner's progress is brought up to date."""
    if isinstance(exercise, Build):
        return _check_build(root, exercise)
    passed, saw = exercises.check(root, exercise)
    # Code that was never broken passes too, and the learner has mended nothing.
    if passed and (exercise.kind == "measure" or breaking.begun(root, exercise)):
        progress.record(root, exercise.id)
    return passed, saw


def _check_build(root: Path, build: Build) -> tuple[bool, str]:
    if not workshop.started(root, build):
        progress.forget(root, build.id)
        return False, f"There is no {build.path} yet. Begin with `dayflow exercise start {build.id}`."
    workshop.furnish(root)
    passed, saw = _judge(root, build)
    (progress.record if passed else progress.forget)(root, build.id)
    workshop.furnish(root)
    return passed, saw


def _judge(root: Path, build: Build) -> tuple[bool, str]:
    if (root / build.path).read_bytes() == build.skeleton().encode():
        return False, f"{build.path} is as it was given. Its docstrings say what to write."
    if error := exercises.syntax_error(root, build.path):
        return False, error
    with sandbox.scratch() as folder:
        env = sandbox.environment(root, folder)
        workshop.copy_for_check(root, build, folder)
        verdict = folder / "verdict"
        names = [build.folder / "check.py", folder / build.path, verdict]
        code, _ = sandbox.run([sys.executable, "-c", JUDGE_A_BUILD, *map(str, names)], folder / "home", env)
        if not verdict.is_file():
            return False, f"{build.path} ended the process, with exit code {code}, before the check was over."
        return code == 0, verdict.read_text("utf-8").replace(f"{folder}/", "").rstrip()


def saves(root: Path, exercise: Exercise | Build) -> Iterator[None]:
    """Yield at once, and then whenever a file that bears on the exercise has changed."""
    seen = None
    while True:
        if (now := _stamps(root, exercise)) != seen:
            seen = now  # taken before the check, so that a save during it is not missed
            yield
        time.sleep(POLL_SECONDS)


def _stamps(root: Path, exercise: Exercise | Build) -> dict[Path, tuple[int, int]]:
    if isinstance(exercise, Build):
        paths = [*(root / WORKSHOP).glob("*.py")]
    else:
        paths = [*(root / "dayflow").rglob("*.py"), *(root / edit.path for edit in exercise.edits)]
    stamps = {}
    for path in paths:
        with suppress(FileNotFoundError):  # some editors save by renaming
            stamps[path] = (path.stat().st_mtime_ns, path.stat().st_size)
    return stamps
