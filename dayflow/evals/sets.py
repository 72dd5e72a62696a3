"""Inboxes whose right answers are known."""

import json
import runpy
from pathlib import Path
from typing import Any

from dayflow import checkout


def generated(size: int, folder: Path) -> tuple[Path, dict[str, Any]]:
    """Write an inbox of `size` messages into `folder`. The same size always gives the same mail."""
    # By path, because the generator is a script that lives with its wording and not a module of ours.
    generate = runpy.run_path(str(checkout.FIXTURES / "gen_inbox_large.py"))["generate"]
    messages, answers = generate(size)
    inbox = folder / f"inbox_{size}.json"
    inbox.write_text(json.dumps(messages), "utf-8")
    return inbox, answers
