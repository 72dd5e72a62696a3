"""Regenerating a page's blocks: a lesson's from that lesson's tree, any other page's from main's."""

import re
from pathlib import Path

from dayflow.course import blocks, changes, git, listings, manifest, outputs, tags
from dayflow.errors import DayflowError, UsageError


def pages(root: Path, names: list[str]) -> list[str]:
    """The pages meant by lesson numbers and paths. With no names, every page."""
    manifest.need_main(root)
    if not names:
        found = [*root.glob("lessons/*/*.md"), *root.glob("lessons/*.md"), *root.glob("docs/**/*.md")]
        return sorted(path.relative_to(root).as_posix() for path in [*found, *root.glob("*.md")])
    chosen = []
    for name in names:
        path = root / manifest.find(manifest.lessons(root), name).page if name.isdecimal() else Path(name)
        if not path.is_file() or not path.resolve().is_relative_to(root.resolve()):
            raise UsageError(f"{path} is not a page of this clone. Give a lesson's number or a page's path.")
        chosen.append(path.resolve().relative_to(root.resolve()).as_posix())
    return chosen


def render(root: Path, page: str, write: bool) -> list[tuple[int, str, str]]:
    """Regenerate one page. Returns each stale block's line number, old text and new text."""
    text = (root / page).read_text("utf-8")
    if not re.search(blocks.OPENS, text):
        return []
    previous, tree = _trees(root, page)
    stale = []

    def body(line: int, directive: str, old: str) -> str:
        try:
            block = blocks.parse(directive)
            new = _generate(root, block, previous, tree)
            if block.steady(new) == block.steady(old):
                return old
        except DayflowError as error:
            raise type(error)(f"{page}:{line}: {error}") from None
        stale.append((line, old, new))
        return new

    fresh = blocks.rewrite(text, body)
    if write and stale:
        if (root / page).read_text("utf-8") != text:
            raise DayflowError(f"{page} was edited while its commands ran. Render it again.")
        (root / page).write_text(fresh, "utf-8")
    return stale


def _trees(root: Path, page: str) -> tuple[git.Files, git.Files]:
    """The files of the lesson before this page's, and of its own."""
    main = tags.main_files(root, working_tree=True)
    course = manifest.lessons(root)
    for lesson, tree in tags.trees(root, main):
        if page.startswith(f"lessons/{lesson.number}/"):
            return manifest.files_at(lesson.number - 1, course, main), tree
    return main, main


def _generate(root: Path, block: blocks.Block, previous: git.Files, tree: git.Files) -> str:
    if block.kind == "output":
        return outputs.output(block, root, tree)
    if block.kind == "files":
        return changes.summary(previous, tree)
    path = block.words[0]
    if path not in tree:
        raise UsageError(f"{path} is not in this page's tree. See {manifest.MANIFEST}.")
    source = git.read(root, tree[path].id)
    if block.kind == "listing":
        return listings.listing(block, source)
    return listings.diff(block, git.read(root, previous[path].id) if path in previous else "", source)
