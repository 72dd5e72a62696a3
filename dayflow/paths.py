"""Where Dayflow keeps things. All of it is private to the user, since it holds their mail."""

import os
from pathlib import Path

import platformdirs

from dayflow import checkout


def home() -> Path:
    """The folder of the store, the drafts and the transcripts."""
    return _for_this_checkout(platformdirs.user_data_path("dayflow", appauthor=False))


def config_file() -> Path:
    return _for_this_checkout(platformdirs.user_config_path("dayflow", appauthor=False)) / "config.toml"


def private_folder(path: Path) -> Path:
    """Make the folder, and any missing parents, for the user's eyes only."""
    if not path.parent.exists():
        private_folder(path.parent)
    path.mkdir(mode=0o700, exist_ok=True)
    return path


def _for_this_checkout(default: Path) -> Path:
    base = Path(os.environ.get("DAYFLOW_HOME") or default).expanduser().absolute()
    lesson = checkout.lesson()
    return base / f"lesson-{lesson}" if lesson else base
