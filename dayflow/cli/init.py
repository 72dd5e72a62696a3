"""Asks for the sources, tests each, and writes the config. A secret goes to the keyring or nowhere."""

import getpass
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from dayflow import checkout, sources
from dayflow.cli import checkup
from dayflow.cli.doctor import show, wrapped
from dayflow.cli.options import MODELS, SOURCES, with_settings
from dayflow.cli.output import destination
from dayflow.errors import BadFile, SourceError, UsageError
from dayflow.settings import ENGINES, SAMPLE_INBOXES, Settings, config, paths
from dayflow.sources import secrets
from dayflow.text import one_line

KINDS = {
    "inbox": "Your mail: an mbox, a Maildir, .eml files, or imaps://user@host/folder.",
    "calendar": "Your calendars: an .ics file, or CalDAV as https://user@host/path/. "
    "For a feed's secret address, answer `feed` and paste it unseen.",
    "tasks": "Your task lists: todo.txt, a Markdown checklist or a CSV file.",
}
PASSWORD_WANTED = ("no_password", "login_failed", "auth_failed")
INBOX = Annotated[str | None, Option(help="Your own mail.", metavar="SOURCE", show_default=False)]
LOCAL = {name: MODELS[name] for name in ("local", "local_url", "model")}


@with_settings({name: SOURCES[name] for name in SOURCES if name != "date"}, {"inbox": INBOX}, LOCAL)
def init(
    flags: config.Options,
    force: Annotated[bool, Option("--force", help="Save a source although its server fails.")] = False,
) -> None:
    """Set up your own mail, calendar and tasks. With no options, it asks."""
    path = paths.config_file()
    saved = config.read_file(path)
    given = {name: value for name, value in flags.items() if value or value is False}
    if saved.get("inbox") in SAMPLE_INBOXES:
        del saved["inbox"]
    setup = Setup(saved | given, asking=not given, force=force)

    if setup.asking:
        say("Enter keeps what is in [brackets], and - clears it. The config is saved at the end.")
        setup.ask_owner()
    for kind in KINDS:
        if setup.asking or kind in given:
            setup.choose(kind)
    if setup.asking and checkout.has("dayflow.local"):
        setup.ask_local()
    elif setup.options.get("local") and given.keys() & LOCAL and not setup.local_works() and not force:
        raise UsageError("The local model failed its test. To save it all the same, add --force.")
    if saved.get("local") and not setup.options.get("local") and "model" not in given:
        setup.options.pop("model", None)  # the API has no model of that name
    options = {name: value for name, value in setup.options.items() if value != []}
    if not options.keys() & KINDS:
        raise UsageError("No source was named, so nothing was saved. Give an inbox, a calendar or tasks.")
    if checkout.has(ENGINES["auto"]):
        options.setdefault("engine", "auto")
    settings = config.settings_from(options)
    options["tz"] = settings.zone.key

    echo()
    save(options, path)
    if not settings.me:
        setup.reminders.append(f"{checkup.NO_ME} Add it with `dayflow init --me ADDRESS`.")
    for reminder in dict.fromkeys(setup.reminders):
        say(f"! {reminder}")
    mode = (
        "Your local model will read the mail."
        if settings.local
        else "It is offline and free until you add --live."
    )
    say(f"Next: `dayflow brief`. {mode}")


@dataclass
class Setup:
    options: config.Options
    asking: bool
    force: bool
    reminders: list[str] = field(default_factory=list)  # what is left for the person to do

    @property
    def settings(self) -> Settings:
        """For testing one source. The others may not be settled yet."""
        others = {name: value for name, value in self.options.items() if name not in KINDS and value != []}
        return config.settings_from(others | {"inbox": os.devnull})

    def ask_owner(self) -> None:
        """A wrong answer is never repeated: it may be a secret, pasted at the wrong question."""
        while True:
            answer = ask("Your mail addresses", ", ".join(checkup.listed(self.options.get("me"))))
            self.options["me"] = re.findall(r"[^\s<>,;]+@[^\s<>,;]+", answer)
            if not answer or (self.options["me"] and "/" not in answer):
                break
            del self.options["me"]
            say("Give addresses such as sam@example.com, with commas between them.")
        usual = str(self.options.get("tz", ""))
        with suppress(UsageError):
            usual = usual or config.local_zone().key
        while True:
            self.options["tz"] = ask("Your time zone", usual, needed=True)
            with suppress(UsageError):
                config.settings_from({"tz": self.options["tz"]})
                return
            say("Give an IANA zone, such as Europe/Berlin.")
            usual = ""

    def ask_local(self) -> None:
        echo()
        say("A model on your own machine can read your mail, with no key. It needs a server such as Ollama.")
        before = dict(self.options)
        usual, known = ("yes", before.get("model", "")) if before.get("local") else ("no", "")
        while ask("Use a local model", usual).lower().startswith("y"):
            url = ask("Its server", str(before.get("local_url", Settings.local_url))) or Settings.local_url
            model = ask("Its name, if the server has several", str(known))
            self.options |= {"local": True, "local_url": url, "model": model or []}
            if self.local_works() or self.options == {"model": []} | before:  # a server may just be off
                return
            self.options, usual = dict(before), "no"
        self.options.pop("local", None)

    def local_works(self) -> bool:
        try:
            finding = checkup.check_local(self.settings)
        except UsageError as error:
            finding = checkup.Finding("local", "failed", str(error))
        show(finding)
        return finding.status != "failed"

    def choose(self, kind: str) -> None:
        """Go through the sources of this kind that are named already, then ask for more."""
        named = checkup.listed(self.options.pop(kind, None))
        if self.asking:
            echo()
            say(KINDS[kind])
            chosen = [self.settle(kind, self.ask_for(kind, old), old) for old in named]
            while not (kind == "inbox" and (named or chosen)) and (answer := self.ask_for(kind)):
                chosen.append(self.settle(kind, answer))
        else:
            chosen = [self.settle(kind, location) for location in named]
        if kept := list(dict.fromkeys(filter(None, chosen))):
            self.options[kind] = kept[0] if kind == "inbox" else kept

    def ask_for(self, kind: str, old: str = "") -> str:
        question = kind.capitalize() if old else f"Add {kind} (Enter to go on)"
        answer = ask(question, old, shown=checkup.label(old)).strip("'\"")  # a dropped file comes in quotes
        return ask("The feed's address", secret=True) if (kind, answer) == ("calendar", "feed") else answer

    def settle(self, kind: str, location: str, old: str = "") -> str:
        """Test a source until it works or is given up. Returns what the config should hold, if anything."""
        while location and (error := self.test(kind, location)):
            # A malformed address may have a secret in it, so only a server's failure can be overlooked.
            keepable = location == old or not (
                isinstance(error, BadFile) or re.match(r"(env|keyring):.*/", location)
            )
            if self.force and keepable:
                choice = "keep"
            elif self.asking:
                choices = ["retry", "change", "skip", *(["keep"] if keepable else [])]
                choice = pick(choices, "keep" if location == old else "")
            else:
                more = " To save it all the same, add --force." if keepable else ""
                raise UsageError(f"The {kind} failed its test, so the config was not changed.{more}")
            if choice == "keep":
                self.reminders.append("A source failed its test. Run `dayflow init` again once it is back.")
                break
            if choice == "change":
                location = self.ask_for(kind, old)
            elif choice == "skip":
                location = "" if location == old else old
                break
        if checkup.is_feed(location):
            return self.hide(location, by_hand=location == old)
        file = Path(os.path.expanduser(location))  # noqa: PTH111 (pathlib raises on an unknown ~user)
        return str(file.absolute()) if location and checkup.is_file(location) and file.exists() else location

    def test(self, kind: str, location: str, typed: bool = False) -> SourceError | None:
        try:
            if location in SAMPLE_INBOXES:
                raise BadFile(
                    "sample", f"{location} is a sample. For a file of that name, write ./{location}."
                )
            found = checkup.describe(kind, location, sources.read(kind, location, self.settings))
        except SourceError as error:
            can_ask = error.code in PASSWORD_WANTED and not typed and (self.asking or sys.stdin.isatty())
            account = account_of(kind, location) if can_ask else None
            if not account or error.code != "no_password":
                show(checkup.Finding(kind, "failed", str(error)))
            return self.log_in(kind, location, *account) if account else error
        show(found)
        if self.asking and "date_order" not in self.options and "--date-order" in found.detail:
            self.options["date_order"] = pick(["dmy", "mdy"])
        return None

    def log_in(self, kind: str, location: str, name: str, variable: str) -> SourceError | None:
        """A password is tried first, so that a slip cannot replace a good one in the keyring."""
        if not (password := ask(f"Password for {name}", secret=True)):
            return SourceError("no_password", "No password was given.")
        with lent(variable, password):
            if error := self.test(kind, location, typed=True):
                return error
        if not secrets.remember(name, password):
            self.reminders.append(f"No keyring works here. Set {variable} to the password for {name}.")
        elif os.environ.get(variable):
            self.reminders.append(f"The password for {name} is in the keyring. Unset {variable}: it wins.")
        else:
            say("The password is now in the keyring.")
        return None

    def hide(self, address: str, by_hand: bool) -> str:
        """Name a feed after its address, so that it never takes the place of another."""
        mark, host = hashlib.sha256(address.encode()).hexdigest()[:6], checkup.label(address)
        if secrets.remember(name := f"{host}-{mark}", address):
            say("The feed's address is now in the keyring.")
            return f"keyring:{name}"
        if by_hand:  # the config may hold the only copy
            return address
        variable = f"DAYFLOW_FEED_{mark.upper()}"
        self.reminders.append(f"No keyring works here. Set {variable} to the address of the feed at {host}.")
        return f"env:{variable}"


def account_of(kind: str, location: str) -> tuple[str, str] | None:
    """A login's name in the keyring, and the variable that can hold its password instead."""
    from dayflow.sources.calendars import web
    from dayflow.sources.mail import account

    if kind == "inbox":
        mailbox = account.parse_address(location)
        return f"{mailbox.user}@{mailbox.host}", account.PASSWORD_VARIABLE
    server = web.address(secrets.reveal(location))
    return (f"{server.user}@{server.host}", web.PASSWORD) if server.user else None


@contextmanager
def lent(variable: str, value: str) -> Iterator[None]:
    before = os.environ.get(variable)
    os.environ[variable] = value
    try:
        yield
    finally:
        del os.environ[variable]
        if before is not None:
            os.environ[variable] = before


def save(options: config.Options, path: Path) -> None:
    import tomli_w

    paths.private_folder(path.parent)
    if path.exists() and b"#" in (old := path.read_bytes()):  # values carry over, but comments cannot
        write_privately(backup := path.with_suffix(".toml.bak"), old.decode())
        say(f"The old config, with its comments, is kept in {backup}")
    write_privately(
        path, tomli_w.dumps({name: options[name] for name in config.FROM_FILE if name in options})
    )
    say(f"Saved {path}")


def write_privately(path: Path, text: str) -> None:
    with destination(path) as file:
        file.write(text)
    path.chmod(0o600)


def say(words: str) -> None:
    echo(wrapped(words))


def ask(
    question: str, usual: str = "", *, shown: str = "", secret: bool = False, needed: bool = False
) -> str:
    """When piped answers run out, each question left keeps its usual answer."""
    prompt = one_line(f"{question} [{shown or usual}]:" if usual else f"{question}:") + " "
    terminal = sys.stdin.isatty()
    try:
        answer = getpass.getpass(prompt) if secret and terminal else input(prompt)
    except EOFError:
        if terminal or (needed and not usual):
            echo()
            raise UsageError("The answers ended early, so the config was not changed. Start again.") from None
        answer = ""
    if not terminal:
        echo()
    if secret:
        return answer.rstrip("\r")
    return "" if answer.strip() == "-" else answer.strip() or usual


def pick(choices: list[str], usual: str = "") -> str:
    while True:
        answer = ask(f"{', '.join(choices[:-1])} or {choices[-1]}".capitalize(), usual, needed=True).lower()
        if answer and (matches := [choice for choice in choices if choice.startswith(answer)]):
            return matches[0]
