"""The user's own calendar: an .ics file, a feed or a CalDAV calendar. Each ends as iCalendar text."""

import re
from dataclasses import replace
from pathlib import Path

from dayflow.errors import BadFile, SourceError
from dayflow.settings import Settings
from dayflow.sources import files, secrets
from dayflow.sources.calendars import agenda, caldav, web
from dayflow.sources.records import Event, Loaded

LIMIT = 50 * files.MEGABYTE
# Some programs fold a long line in the middle of a UTF-8 character.
FOLD_IN_A_CHARACTER = re.compile(rb"\r?\n[ \t](?=[\x80-\xbf])")
BARE_ADDRESS = re.compile(r"([\w-]+(?:\.[\w-]+)+)/")


def read(location: str, settings: Settings) -> Loaded[Event]:
    """The events that overlap the day."""
    if "://" in location or secrets.is_reference(location):
        return _read_server(web.address(secrets.reveal(location)), settings)
    path = Path(location).expanduser()
    if (bare := BARE_ADDRESS.match(location)) and not Path(bare[1]).exists():
        raise BadFile(
            "not_found", f"There is no folder {bare[1]}. If that is a host, put https:// before it."
        )
    text = _decode(files.read_bytes(path, LIMIT), str(path))
    if not agenda.is_calendar(text):
        raise BadFile("malformed", f"{path} is not a calendar. Export it as .ics, and unzip it if need be.")
    return agenda.read(text, path.name, settings)


def _read_server(address: web.Address, settings: Settings) -> Loaded[Event]:
    name = f"the calendar at {address.host}"
    client = web.Client(address, LIMIT, min(web.WAIT, settings.timeout))
    if "@" in address.user:
        settings = replace(settings, me=(*settings.me, address.user.lower()))
    try:
        if address.is_caldav:
            return agenda.read(caldav.events_near(client, settings.day), name, settings)
        text = _decode(client.send("GET"), name)
        if not agenda.is_calendar(text):
            raise web.not_a_calendar(address.host)
        return agenda.read(text, name, settings)
    except BadFile as error:  # what a server sends is not the user's to mend, so the brief still ships
        raise SourceError(error.code, str(error)) from None


def _decode(data: bytes, name: str) -> str:
    return files.decode(FOLD_IN_A_CHARACTER.sub(b"", data), name)
