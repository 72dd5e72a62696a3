"""Listings and diffs: a lesson's code, taken from its own tree."""

import ast
import difflib
import textwrap
from pathlib import PurePosixPath

from dayflow.course.blocks import Block, fenced
from dayflow.errors import UsageError

LANGUAGES = {".py": "python", ".ts": "typescript", ".md": "markdown", ".txt": "text", "": "text"}


def listing(block: Block, source: str) -> str:
    path, *names = block.words
    suffix = PurePosixPath(path).suffix
    if names and suffix != ".py":
        raise UsageError("Only Python is listed by name. Use from= and to=.")
    if names:
        parts = [textwrap.dedent(_definition(source, name)) for name in names]
        source = ("\n\n\n" if any("\n" in part for part in parts) else "\n").join(parts)
    return fenced(textwrap.dedent(block.cut(source)), LANGUAGES.get(suffix, suffix[1:]))


def diff(block: Block, before: str, after: str) -> str:
    path, *names = block.words
    if names:
        before = "\n\n\n".join(_definition(before, name) for name in names if _node(before, name))
        after = "\n\n\n".join(_definition(after, name) for name in names)
    changes = difflib.unified_diff(
        before.splitlines(), after.splitlines(), n=block.number("context", 3), lineterm=""
    )
    # Line numbers would make the page stale at every edit further up the file.
    lines = ["@@" if line.startswith("@@") else line.rstrip() for line in changes][3:]
    if not lines:
        raise UsageError(f"This lesson does not change that part of {path}.")
    return fenced(block.cut("\n".join(lines)), "diff")


def _definition(source: str, name: str) -> str:
    """A function, class, method or constant, with its decorators and the comment above it."""
    node = _node(source, name)
    if node is None:
        raise UsageError(f"The file defines no {name} at this lesson.")
    lines = source.split("\n")
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
    while first and lines[first - 1].lstrip().startswith("#"):
        first -= 1
    return "\n".join(lines[first : node.end_lineno])


def _node(source: str, name: str) -> ast.stmt | None:
    try:
        body = ast.parse(source).body
    except SyntaxError as error:
        raise UsageError(f"The file is not valid Python: {error}.") from None
    node = None
    for part in name.split("."):
        node = next((statement for statement in body if part in _names(statement)), None)
        body = getattr(node, "body", [])
    return node


def _names(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.Assign():
            return [part.id for each in node.targets for part in ast.walk(each) if isinstance(part, ast.Name)]
        case ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
    return []
