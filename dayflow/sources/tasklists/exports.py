"""The tables that Todoist and TickTick export. Each row arrives as a dict, under its folded headings."""

from dayflow.sources.tasklists import dates, markdown, words
from dayflow.sources.tasklists.items import Item

Row = dict[str, str]


def todoist(row: Row) -> Item | None:
    if words.fold(row["type"]) != "task":  # sections, comments and view settings share the table
        return None
    priority = {"1": "high", "2": "medium", "3": "low"}.get(_code(row, "priority"))
    date, deadline = row.get("date", ""), row.get("deadline", "")
    if row["content"].startswith("* ") and not (date or deadline):  # a heading, shown without a checkbox
        return None
    names_a_day = any(letter.isdigit() for letter in date) and not dates.repeats(date)
    title = markdown.without_markup(" ".join(row["content"].removeprefix("* ").split()))
    return Item(title, date if names_a_day else deadline or date, priority)


def ticktick(row: Row) -> Item | None:
    if row.get("kind", "").upper() == "NOTE":
        return None
    priority = {"5": "high", "3": "medium", "1": "low"}.get(_code(row, "priority"))
    # A due day is stored as the instant at which it began, so only the row's own zone gives the day back.
    keeps_its_day = "true" in (row.get("is all day", "true").lower(), row.get("is floating", "").lower())
    zone = row.get("timezone", "") if keeps_its_day else ""
    return Item(row["title"], row["due date"], priority, _code(row, "status") not in ("0", ""), zone)


def _code(row: Row, heading: str) -> str:
    return row.get(heading, "").replace(",", ".").partition(".")[0]  # a spreadsheet may save 1 as 1.0


# Each is known by these headings.
READERS = {
    todoist: {"type", "content", "priority", "indent"},
    ticktick: {"list name", "title", "due date", "status", "timezone"},
}
