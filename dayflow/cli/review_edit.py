"""Editing a proposal in the person's own editor. A draft is its text; a task is a line for each field."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dayflow.errors import DayflowError, UsageError
from dayflow.proposals.decisions import EDITABLE, edited
from dayflow.proposals.queue import Proposal
from dayflow.text import one_line, visible

TASK_HELP = "# due is YYYY-MM-DD, and priority is high, medium or low. Either may be empty."


def in_editor(proposal: Proposal, args: dict[str, Any]) -> dict[str, Any]:
    """The arguments once the editor has closed. An edit that cannot be used is kept in its file."""
    if proposal.reply:
        before = visible(args["body"])
    else:
        lines = [f"{name}: {one_line(args[name] or '')}" for name in EDITABLE[proposal.tool]]
        before = "\n".join([*lines, TASK_HELP])
    handle, name = tempfile.mkstemp(prefix=f"dayflow-{proposal.id}-", suffix=".txt")
    os.close(handle)
    path = Path(name)
    path.write_text(before + "\n", "utf-8")
    try:
        _run_editor(path)
        after = path.read_text("utf-8-sig").rstrip()
        if after != before.rstrip():
            lines = [line for line in after.split("\n") if line.strip() and not line.startswith("#")]
            args = edited(proposal, {"body": after} if proposal.reply else fields(lines, ":"))
    except (DayflowError, UnicodeDecodeError, OSError) as error:
        problem = (
            str(error) if isinstance(error, DayflowError) else f"Cannot read the edit as UTF-8: {error}."
        )
        if path.exists() and path.read_bytes().strip() not in (b"", before.encode().strip()):
            problem += f" Your text is in {path}."
        else:
            path.unlink(missing_ok=True)
        raise DayflowError(f"{problem} {proposal.id} is unchanged.") from error
    path.unlink()
    return args


def fields(lines: Iterable[str], separator: str) -> dict[str, Any]:
    """Lines such as `due=2026-03-12`. An empty value clears the field."""
    changes = {}
    for line in lines:
        name, found, value = line.partition(separator)
        if not found:
            raise UsageError(f"{line!r} names no field. Write it as in title{separator}Pay the bill.")
        changes[name.strip().lower()] = value.strip() or None
    return changes


def _run_editor(path: Path) -> None:
    windows = sys.platform == "win32"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if windows else "vi")
    # As git does, leave it to the shell: $EDITOR may hold flags and quotes.
    command = f'{editor} "{path}"' if windows else f"{editor} {shlex.quote(str(path))}"
    # With the brief going to a pipe, stdout is not the terminal. File 2, stderr, still is.
    if code := subprocess.run(command, shell=True, stdout=2, check=False).returncode:
        raise DayflowError(f"The editor ({editor}) exited with {code}. Check $VISUAL and $EDITOR.")
