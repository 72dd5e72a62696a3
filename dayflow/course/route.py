"""How far the learner has got, lesson by lesson, and where they go next."""

from dataclasses import dataclass
from pathlib import Path

from dayflow.course import exercises, manifest, progress, workshop
from dayflow.course.manifest import Lesson


@dataclass(frozen=True)
class Stop:
    lesson: Lesson
    exercises: list[str]  # empty for a lesson that is later than the checkout
    passed: set[str]
    begun: bool

    @property
    def left(self) -> list[str]:
        return [name for name in self.exercises if name not in self.passed]

    @property
    def progress(self) -> str:
        if not self.exercises:
            return f"{len(self.passed)} done" if self.passed else ""
        return f"{len(self.exercises) - len(self.left)} of {len(self.exercises)} done"


def stops(root: Path) -> list[Stop]:
    every, found = exercises.every(root), []
    for lesson in manifest.lessons(root):
        own = [exercise for exercise in every if exercise.lesson == lesson.number]
        passed = progress.passed_in(root, lesson.number)
        building = any(exercise.kind == "build" and workshop.started(root, exercise) for exercise in own)
        found.append(Stop(lesson, [exercise.id for exercise in own], passed, bool(passed) or building))
    return found


def following(stops: list[Stop], here: int | None) -> Lesson | None:
    """The lesson after this one. On main, the furthest one begun, or the one after if that is done."""
    if here is None:
        furthest = next((stop for stop in reversed(stops) if stop.begun), stops[0])
        if furthest.left or not furthest.begun:
            return furthest.lesson
        here = furthest.lesson.number
    return next((stop.lesson for stop in stops if stop.lesson.number > here), None)
