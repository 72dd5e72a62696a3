"""mbox: one file, with a "From " line before each message.

The `mailbox` module opens the file for writing, and splits a message at any line that starts with "From ".
This reader makes one pass in constant memory, then goes back for the few messages that are wanted.
"""

import re
from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import BinaryIO

from dayflow.errors import BadFile
from dayflow.settings import Settings
from dayflow.sources.files import MEGABYTE
from dayflow.sources.mail import marks
from dayflow.sources.mail.headers import BLANK_LINE, HEAD_LIMIT, Headers
from dayflow.sources.mail.sift import sift
from dayflow.sources.mail.stored import MESSAGE_LIMIT, Mark, Stored
from dayflow.sources.records import Loaded, Message

FILE_LIMIT = 50_000 * MEGABYTE
CHUNK = 4 * MEGABYTE

SEPARATOR = re.compile(
    rb"""\nFrom[ ](?:
        (?:\S*|"[^"\n]*"\S*|\S+[ ]at[ ]\S+)[ ]++                                      # the sender, then
        ((?:\w{3},?[ ]+)?(?:\w{3}[ ]+\d\d?|\d\d?[ ]\w{3}[ ]\d{4})[ ]+\d\d?:\d\d.{0,50})  # the time
        |(?:-|MAILER-DAEMON|[^\s@]+@\S+)?[ ]*\r?                                      # some write no time
    )(?=\n)""",
    re.X,
)
START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=From (?!\s*:)|\Z)")
ESCAPED = re.compile(rb"\n>(>*From )")
BINARY = re.compile(rb"[\x00-\x08]")
PATCH = b" Mon Sep 17 00:00:00 2001"  # git starts every patch with a "From " line of this date

Span = tuple[int, int]


def is_mbox(path: Path) -> bool:
    """An empty file is an empty mbox: that is how Thunderbird and /var/mail keep one."""
    with path.open("rb") as file:
        start = file.read(1000)
    return bool(START.match(start)) and bool(start.strip() or path.suffix.lower() != ".eml")


def read(path: Path, settings: Settings) -> Loaded[Message]:
    size = path.stat().st_size
    if not size:
        return Loaded((), (f"The mailbox {path.name} is an empty file.",))
    if size > FILE_LIMIT:
        raise BadFile("too_large", f"{path} is over the limit of 50 GB. Export the inbox alone.")
    notes: list[str] = []
    with path.open("rb") as file:
        listing = chain(_listing(file, size), _sent_beside(path, notes))
        loaded = sift(listing, lambda spans: (_fetch(file, *span) for span in spans), settings)
    return Loaded(loaded.items, (*loaded.notes, *notes))


def _sent_beside(inbox: Path, notes: list[str]) -> Iterator[Stored[Span]]:
    """Thunderbird, and Takeout by label, keep the owner's replies in a file next to the inbox."""
    if not marks.is_inbox(inbox.name.removesuffix(".mbox")):
        return
    for path in sorted([*inbox.parent.glob("*"), *inbox.parent.glob("[[]*].sbd/*")]):
        if Mark.SENT not in marks.of_folder(path.name.removesuffix(".mbox")) or not path.is_file():
            continue
        try:
            with path.open("rb") as file:
                for stored in _listing(file, path.stat().st_size):
                    stored.marks = {Mark.SENT}  # so it is never fetched
                    yield stored
        except (OSError, BadFile):
            notes.append(f"Could not read {path.name}, so mail that you answered may show as waiting.")


def _listing(file: BinaryIO, size: int) -> Iterator[Stored[Span]]:
    """A message ends where the next begins, so each is yielded one step late."""
    separators = _separators(file)
    first = next(separators, None)
    if first is None:
        file.seek(0)
        opening = file.read(1000).strip(b"\xef\xbb\xbf \t\r\n")
        if b"\r" in opening and b"\n" not in opening:
            message = f"{file.name} ends its lines with CR alone, as old Macs did. Convert them to LF."
            raise BadFile("malformed", message)
        if opening:
            message = (
                f'{file.name} starts like an mbox, but no headers follow a "From " line. Export it again.'
            )
            raise BadFile("malformed", message)
        return
    _, start, headers, arrived = first
    for end, next_start, next_headers, next_arrived in separators:
        yield Stored((start, end), headers, None, arrived, end - start > MESSAGE_LIMIT)
        start, headers, arrived = next_start, next_headers, next_arrived
    yield Stored((start, size), headers, None, arrived, size - start > MESSAGE_LIMIT)


def _separators(file: BinaryIO) -> Iterator[tuple[int, int, Headers, str]]:
    """For each message: where its "From " line starts and ends, its headers, and the line's time."""
    top = file.read(1000)
    opening, holds_patches = START.match(top), PATCH in top.lstrip().partition(b"\n")[0]
    offset = opening.end() if opening else 0
    body_end, previous = 0, b"\n"
    while True:
        # Each chunk is read with the byte before it, and enough after it to finish a block of headers.
        file.seek(offset)
        data = previous + file.read(CHUNK + HEAD_LIMIT)
        base = offset - 1
        lines = list(SEPARATOR.finditer(data))
        for line, following in zip_longest(lines, lines[1:]):
            start, end = line.span()
            if start >= CHUNK:
                break
            stop = min(end + HEAD_LIMIT, following.start() + 1 if following else len(data))
            blank = BLANK_LINE.search(data, end, stop)
            headers = Headers(data[end + 1 : blank.start() if blank else stop])
            # With prose after it, the line is part of a body. With binary, it starts a damaged message.
            if base + start + 1 < body_end or not (headers or BINARY.search(headers.block)):
                continue
            if PATCH in line[0] and not holds_patches:
                continue
            if blank and b"\nContent-Length:" in headers.block:
                body_end = _body_end(file, base + blank.end(), headers.raw("content-length"))
            yield base + start + 1, base + end + 1, headers, (line[1] or b"").decode("latin-1")
        if len(data) <= CHUNK:
            return
        offset, previous = offset + CHUNK, data[CHUNK : CHUNK + 1]


def _body_end(file: BinaryIO, start: int, length: str) -> int:
    """Mutt gives a length and escapes nothing. Believe it only if a message or the file ends just there."""
    if not re.fullmatch(r"[1-9][0-9]{0,9}", length):
        return 0
    file.seek(start + int(length) - 1)
    after = file.read(1000)
    rest = after[1:].lstrip(b"\r\n")
    return start + int(length) if after and (not rest or SEPARATOR.match(b"\n" + rest)) else 0


def _fetch(file: BinaryIO, start: int, end: int) -> bytes:
    file.seek(start)
    return ESCAPED.sub(rb"\n\1", file.read(min(end - start, MESSAGE_LIMIT)))
