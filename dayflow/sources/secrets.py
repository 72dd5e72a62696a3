"""Passwords and secret addresses. They live in the environment or the system keyring, never in our files."""

import os

from dayflow.errors import SourceError

SERVICE = "dayflow"


def password(user: str, host: str, variable: str) -> str:
    """The password of one account: the environment variable, else the keyring's entry for user@host."""
    name = f"{user}@{host}"
    if secret := os.environ.get(variable) or _recall(name):
        return secret
    raise SourceError(
        "no_password",
        f"No password for {name}. Set {variable}, or save it in the keyring with `dayflow init`.",
    )


def is_reference(location: str) -> bool:
    return location.startswith(("env:", "keyring:"))


def reveal(location: str) -> str:
    """What `env:NAME` or `keyring:NAME` stands for. Any other location stands for itself."""
    if not is_reference(location):
        return location
    place, _, name = location.partition(":")
    if "/" in name:  # the address itself was pasted here, so it must not be repeated
        raise SourceError(
            "no_secret", f"After {place}: give the name that holds the address, not the address."
        )
    if secret := (os.environ.get(name, "") if place == "env" else _recall(name)).strip():
        return secret
    cure = f"Set {name}" if place == "env" else "Unlock the keyring, or run `dayflow init`"
    raise SourceError("no_secret", f"{location} holds nothing. {cure} to give the calendar's address.")


def remember(name: str, secret: str) -> bool:
    """Save a secret in the keyring. False where this machine has none that will keep it."""
    import keyring

    try:
        keyring.set_password(SERVICE, name, secret)
    except Exception:
        return False
    return _recall(name) == secret  # the null backend accepts a secret and drops it


def _recall(name: str) -> str:
    import keyring

    try:
        return keyring.get_password(SERVICE, name) or ""
    except Exception:  # no backend, a locked one, or no desktop session under cron: each raises its own type
        return ""
