"""The address of a mailbox on a server: imaps://user@host/folder."""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from dayflow.errors import BadFile

PASSWORD_VARIABLE = "DAYFLOW_IMAP_PASSWORD"


@dataclass(frozen=True)
class Account:
    user: str
    host: str
    port: int
    folder: str


def parse_address(location: str) -> Account:
    """No error repeats the address, which may hold a password."""
    form = "Write it as imaps://user@host/folder."
    scheme, _, rest = location.partition("://")
    if scheme.lower() != "imaps":
        raise BadFile("bad_address", f"A mail server is read only by IMAP over TLS. {form}")
    if ":" in unquote(rest.rpartition("@")[0]):
        raise BadFile(
            "bad_address",
            f"Take the password out of the inbox's address. Put it in {PASSWORD_VARIABLE}, "
            "or in the keyring with `dayflow init`.",
        )
    with suppress(ValueError):
        url = urlsplit(location.replace("?", "%3F"), allow_fragments=False)
        user, folder = unquote(url.username or ""), unquote(url.path).strip("/") or "INBOX"
        if user and url.hostname and url.hostname.encode("idna") and (user + folder).isprintable():
            return Account(user, url.hostname, url.port or 993, folder)
    raise BadFile("bad_address", f"The inbox's address lacks a valid user, host or port. {form}")
