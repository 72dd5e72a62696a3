"""What this copy of Dayflow holds. A lesson's checkout lacks the files that later lessons add."""

import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

from dayflow.errors import UsageError

PACKAGE = Path(__file__).parent
ROOT = PACKAGE.parent
MANIFEST = ROOT / "lessons" / "manifest.toml"
# A wheel carries the samples inside the package.
FIXTURES = PACKAGE / "fixtures" if (PACKAGE / "fixtures").is_dir() else ROOT / "fixtures"


def lesson() -> int | None:
    """The lesson that is checked out, or None on main. Only a tag has `lessons/CURRENT`."""
    marker = ROOT / "lessons" / "CURRENT"
    return int(marker.read_text()) if marker.is_file() else None


def has(module: str) -> bool:
    # Not find_spec(): git leaves __pycache__ behind, and Python takes that folder for a package.
    path = ROOT.joinpath(*module.split("."))
    return path.with_suffix(".py").is_file() or (path / "__init__.py").is_file()


def need(module: str, what: str) -> None:
    """Say which lesson brings the module behind `what`, if this checkout lacks it."""
    if not has(module):
        stem = module.replace(".", "/")
        raise not_yet(what, f"{stem}.py", f"{stem}/__init__.py")


def covers(pattern: str, path: str) -> bool:
    """A manifest entry is a file, a glob, or a folder ending in a slash."""
    return fnmatchcase(path, pattern + "*" if pattern.endswith("/") else pattern)


def not_yet(what: str, *paths: str) -> UsageError:
    lessons = tomllib.loads(MANIFEST.read_text("utf-8"))["lesson"] if MANIFEST.is_file() else []
    for entry in lessons:
        if any(covers(pattern, path) for pattern in entry["adds"] for path in paths):
            number = entry["number"]
            return UsageError(
                f"{what} arrives in lesson {number}. Go there with `dayflow lesson start {number}`, "
                "or to the finished app with `git checkout main`."
            )
    return UsageError(f"{what} needs {paths[0]}, which is missing. Install Dayflow again.")
