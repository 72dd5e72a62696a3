"""Reading any lesson from any checkout, and going to one without losing work."""

import itertools
from pathlib import Path

from dayflow.course import git, manifest, tags
from dayflow.course.manifest import Lesson
from dayflow.errors import UsageError


def text_of(root: Path, lesson: Lesson) -> str:
    if (root / lesson.page).is_file():
        return (root / lesson.page).read_text("utf-8")
    git.need_clone(root)
    for commit in (tags.main_commit(root), f"refs/tags/{lesson.tag}"):
        if commit and (blob := git.resolve(root, f"{commit}:{lesson.page}")):
            return git.read(root, blob)
    raise _absent(lesson)


def start(root: Path, lesson: Lesson) -> list[str]:
    """Check the lesson out. Returns a note for each thing that had to be put somewhere safe."""
    git.need_clone(root)
    if tags.main_commit(root):
        tags.build(root)
    target = git.resolve(root, f"refs/tags/{lesson.tag}")
    if not target:
        raise _absent(lesson)
    if target == git.resolve(root, "HEAD"):
        return ["You were there already, so nothing was changed."]

    place, notes = _name_this_place(root)
    stash = _stash(root, target, f"Edits at {place}, before lesson {lesson.number}")
    try:
        git.run(root, "checkout", "--quiet", "--no-overwrite-ignore", "--detach", target)
    except git.GitError:
        if stash:
            git.run(root, "stash", "pop", "--index")
        raise
    if stash:
        notes.append(
            "Your edits are in `git stash list`. To get them back:\n"
            f"  git checkout {place} && git stash apply {stash[:12]}"
        )
    return notes


def _name_this_place(root: Path) -> tuple[str, list[str]]:
    """What to check out to come back. Commits that only HEAD holds get a branch."""
    if branch := git.run(root, "branch", "--show-current"):
        return branch, []
    head = git.run(root, "rev-parse", "HEAD")
    if tags.is_built(root, head):
        return next((tag for tag, commit in tags.existing(root).items() if commit == head), head[:12]), []
    if git.run(root, "for-each-ref", "--contains", head, "refs/heads", "refs/remotes", "refs/tags"):
        return head[:12], []

    stem = f"my-lesson-{number}" if (number := manifest.current(root)) else "my-work"
    names = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
    branch = next(name for name in names if not git.resolve(root, f"refs/heads/{name}"))
    git.run(root, "branch", branch, head)
    return branch, [f"Your commits are on a new branch. To get them back:\n  git checkout {branch}"]


def _stash(root: Path, target: str, message: str) -> str | None:
    """Put edits aside. New files, such as notes, stay put unless the lesson needs one of their names."""
    untracked = set(git.run(root, "ls-files", "-z", "--others", "--exclude-standard").split("\0"))
    in_the_way = ["--include-untracked"] if untracked & git.files(root, target).keys() else []
    before = git.resolve(root, "refs/stash")
    git.run(root, "stash", "push", *in_the_way, "--message", message)
    after = git.resolve(root, "refs/stash")
    return after if after != before else None


def _absent(lesson: Lesson) -> UsageError:
    return UsageError(
        f"Lesson {lesson.number} is not in this clone. "
        "Run `git fetch origin main:refs/remotes/origin/main`, then try again."
    )
