"""The user's own mail.

Each format lists its messages as `Stored` headers and fetches a message when asked. `sift` applies the
same rules to all of them, and asks only for the messages that it keeps.
"""

import os
import stat
from pathlib import Path

from dayflow.errors import BadFile
from dayflow.settings import SAMPLE_INBOXES, Settings
from dayflow.sources.files import unreadable
from dayflow.sources.mail import eml, maildir, mbox
from dayflow.sources.records import Loaded, Message


def read(location: str, settings: Settings) -> Loaded[Message]:
    if "://" in location or location.lower().startswith(("imap:", "imaps:")):
        from dayflow.sources.mail import imap

        return imap.read(location, settings)
    path = Path(os.path.expanduser(location))  # noqa: PTH111 (pathlib raises on an unknown ~user)
    try:
        return _read_path(path, settings)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and location.isalnum():
            samples = ", ".join(SAMPLE_INBOXES)
            message = f"No file or sample is called {location}. Give a path, or one of: {samples}."
            raise BadFile("not_found", message) from error
        raise unreadable(Path(error.filename or path), error) from error


def _read_path(path: Path, settings: Settings) -> Loaded[Message]:
    mode = path.stat().st_mode
    if stat.S_ISREG(mode):
        return (mbox.read if mbox.is_mbox(path) else eml.read_file)(path, settings)
    if not stat.S_ISDIR(mode):
        raise BadFile("unreadable", f"{path} is a pipe or a device. Save the mail to a file, and name that.")
    if inbox := maildir.find_inbox(path):
        return maildir.read(inbox, settings)
    if (path / "mbox").is_file():  # Apple Mail exports a folder, Name.mbox, with the real file inside
        return _read_path(path / "mbox", settings)
    return eml.read_folder(path, settings)
