"""IMAP over TLS. Folders are opened with EXAMINE and messages fetched with PEEK, so no flag changes."""

import ssl
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from socket import SHUT_RDWR
from threading import Thread
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError
from imapclient.imapclient import SENT

from dayflow.errors import SourceError
from dayflow.settings import Settings
from dayflow.sources import secrets
from dayflow.sources.files import MEGABYTE
from dayflow.sources.mail import marks
from dayflow.sources.mail.account import PASSWORD_VARIABLE, Account, parse_address
from dayflow.sources.mail.headers import HEAD_LIMIT, split
from dayflow.sources.mail.sift import sift
from dayflow.sources.mail.stored import Mark, Stored
from dayflow.sources.records import Loaded, Message

SILENCE = 15  # seconds without a byte from the server
FETCH_LIMIT = 5 * MEGABYTE  # of one message; what follows is nearly always attachments
BATCH = 200  # messages in one request
BATCH_BYTES = 20 * MEGABYTE

Place = tuple[int, int]  # a message's UID and size


def read(location: str, settings: Settings) -> Loaded[Message]:
    account = parse_address(location)
    password = secrets.password(account.user, account.host, PASSWORD_VARIABLE)
    settings = replace(settings, me=(*settings.me, account.user.lower()))
    clients: list[IMAPClient] = []
    result: Future[Loaded[Message]] = Future()

    def visit() -> None:
        try:
            context = ssl.create_default_context()  # checks the chain and the host's name
            client = IMAPClient(account.host, account.port, ssl_context=context, timeout=SILENCE)
            clients.append(client)
            with client:
                _log_in(client, account, password)
                result.set_result(_read(client, account, settings))
        except Exception as error:
            if not result.done():  # a failed goodbye spoils nothing
                result.set_exception(error)

    # A socket's timeout bounds neither a slow name lookup nor a server that drips bytes. A thread does.
    thread = Thread(target=visit, daemon=True)
    thread.start()
    try:
        return result.result(settings.timeout)
    except (OSError, IMAPClientError, ValueError) as error:
        raise _explain(error, account) from None  # the server's words could repeat the password
    finally:
        thread.join(1 if result.done() else 0)
        for client in clients:
            with suppress(OSError):
                client.socket().shutdown(SHUT_RDWR)


def _explain(error: Exception, account: Account) -> SourceError:
    server = f"{account.host}:{account.port}"
    if isinstance(error, ssl.SSLCertVerificationError):
        return SourceError(
            "bad_certificate",
            f"The certificate of {server} was refused ({error.verify_message.rstrip('.')}), so no password "
            "was sent. Check the host's name. For a private authority, set SSL_CERT_FILE.",
        )
    if isinstance(error, TimeoutError):
        return SourceError("timeout", f"{server} did not answer in time. Try again later.")
    if isinstance(error, ssl.SSLError):
        return SourceError("unreachable", f"No TLS connection to {server}. Check the port: 993 is usual.")
    if isinstance(error, OSError):
        return SourceError("unreachable", f"Cannot reach {server}: {error.strerror}. Check the address.")
    return SourceError("server_error", f"{server} broke off or refused a request. Try again later.")


def _log_in(client: IMAPClient, account: Account, password: str) -> None:
    try:
        # LOGIN can carry only printable ASCII.
        simple = (account.user + password).isascii() and password.isprintable() and " " not in account.user
        (client.login if simple else client.plain_login)(account.user, password)
    except IMAPClientError as error:
        if isinstance(error.__context__, IMAPClientAbortError):  # the line dropped: no verdict was given
            raise
        raise SourceError(
            "login_failed",
            f"{account.host} rejected the password for {account.user}. Most providers need an app password. "
            f"Set {PASSWORD_VARIABLE}, or run `dayflow init`.",
        ) from None


def _read(client: IMAPClient, account: Account, settings: Settings) -> Loaded[Message]:
    client.normalise_times = False
    folders = {str(name): flags for flags, _, name in client.list_folders()}
    sent = [name for name, flags in folders.items() if SENT in flags or _is_called_sent(name)]
    replies: list[Stored[Place]] = []
    sent_read = False
    for name in sent:
        if name != account.folder and _examine(client, name) is not None:
            replies += _listing(client, _search(client, settings.first_mail_day), {Mark.SENT})
            sent_read = True

    total = _examine(client, account.folder)
    if total is None:
        names = ", ".join(sorted(folders)[:20])
        raise SourceError("not_found", f"{account.host} has no folder {account.folder}. It has: {names}.")
    uids = _search(client, settings.first_mail_day)
    listing = [*replies, *_listing(client, uids, set())]
    loaded = sift(listing, partial(_fetch, client), settings, older=max(total - len(uids), 0))
    if sent_read:
        return loaded
    return replace(
        loaded, notes=(*loaded.notes, "Found no Sent folder, so some answered mail may look open.")
    )


def _is_called_sent(name: str) -> bool:
    """A folder at the top, or just under the inbox. Clients/Acme/Sent is someone's filing."""
    for prefix in ("INBOX.", "INBOX/", "[Gmail]/"):
        name = name.removeprefix(prefix)
    return Mark.SENT in marks.of_folder(name)


def _examine(client: IMAPClient, folder: str) -> int | None:
    """Open a folder read-only, and count its messages. None if the server refuses."""
    try:
        return int(client.select_folder(folder, readonly=True).get(b"EXISTS", 0))
    except IMAPClientAbortError:
        raise
    except IMAPClientError:
        return None


def _search(client: IMAPClient, first_day: date | None) -> list[int]:
    if not first_day or first_day.year < 1971:
        return sorted(client.search("ALL"))
    # The server counts days in its own zone. Ask for two more; `sift` makes the exact cut.
    return sorted(client.search(["SINCE", first_day - timedelta(days=2)]))


def _listing(client: IMAPClient, uids: list[int], given: set[Mark]) -> Iterator[Stored[Place]]:
    wanted = ["FLAGS", "INTERNALDATE", "RFC822.SIZE", "BODY.PEEK[HEADER]"]
    for start in range(0, len(uids), BATCH):
        for uid, item in client.fetch(uids[start : start + BATCH], wanted).items():
            flags = [flag.decode("latin-1") for flag in item.get(b"FLAGS", ()) if isinstance(flag, bytes)]
            size = item.get(b"RFC822.SIZE") or 0
            headers = split(_content(item)[:HEAD_LIMIT])[0]
            arrived = item.get(b"INTERNALDATE") or ""
            yield Stored((uid, size), headers, given | marks.of_flags(flags), arrived, size > FETCH_LIMIT)


def _fetch(client: IMAPClient, places: list[Place]) -> Iterator[bytes]:
    batch: list[int] = []
    weight = 0
    for number, (uid, size) in enumerate(places, 1):
        batch.append(uid)
        weight += min(size, FETCH_LIMIT)
        if len(batch) == BATCH or weight >= BATCH_BYTES or number == len(places):
            items = client.fetch(batch, [f"BODY.PEEK[]<0.{FETCH_LIMIT}>"])
            yield from (_content(items.get(uid, {})) for uid in batch)
            batch, weight = [], 0


def _content(item: dict[bytes, Any]) -> bytes:
    return next((value for key, value in item.items() if key.startswith(b"BODY[") and value), b"")
