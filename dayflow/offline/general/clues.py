"""Values that a text holds for a field, found by the field's name and by what they look like."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from dayflow.offline.dates import find_dates
from dayflow.offline.general import words
from dayflow.offline.general.fields import FORMATS, Field

NUMBER = r"(?<![\w.:/-])-?\d+(?:,\d{3})*(?:\.\d+)?(?![:/-]?\d)"
QUOTED = r"""(?<!\w)["“'‘`]([^\n"“”`]{1,200}?)["”'’`](?!\w)"""
ID = r"(?<![\w-])[A-Za-z]{1,12}[-_]?\d[\w-]*"
NAME = r"(?<![\w'’-])[A-ZÀ-Þ][\w&-]*(?:(?: de| of| upon)? [A-ZÀ-Þ][\w&-]+)*"
COMPOUND = r"(?<![\w@./-])[a-z][\w-]*[/_][\w./-]*\w(?![@\w])"  # such as a repository or a table
AND = r"(?:,? (?:and|or|vs\.?|versus|&) (?:the )?|, )"
WHEN = re.compile(r"(?i)\w+day|january|february|march|april|may|june|july|august|\w+ember|october")
SPELT = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")

# The last word of a field's name says what kind of value it holds.
KINDS = {
    "id": "ids?|uuid|sku|ref|reference|key|isbn",
    "date": "date|day|due|deadline|since|until|when",
    "time": "time",
    "email": "email|recipient",
    "uri": "ur[li]|link|website",
    "path": "path|file|filename",
    "sum": "expr|expression|formula|equation",
    "code": "ticker|symbol|currency|code|airport",
    "place": "city|town|place|location|country|region|destination|origin|station|port|harbou?r",
    "search": "q|query|search|keywords?|term|topic",
    "prose": "text|body|message|content|question|prompt|notes?|reason|comment|description|summary|request"
    "|task|input|details?|instructions?|context|answer|report|brief|findings?|facts?",
}
LOOKS = {name: pattern for name, (pattern, _) in FORMATS.items()} | {
    "id": rf"{FORMATS['uuid'][0]}|{ID}|(?<=#)\d+|^\d+(?=[.):] )",
    "time": r"\b\d\d?:\d\d(?::\d\dZ)?|\b\d\d? ?[ap]m\b",
    "path": r"(?<![\w@/.:~-])[\w./~-]*\w\.[A-Za-z]\w{0,4}\b(?![@.]\w)|(?<!\S)[.~]?/[\w./-]*\w",
    "sum": r"[(\d][\d.() ]{0,40}(?:[-+*/^%]+[ (]*\d[\d.() ]*)+(?<![ .])",
    "code": r"\b[A-Z]{2,5}\d*\b",
}
FROM, TO = {"from", "origin", "source", "departure"}, {"to", "destination", "target", "arrival"}


def kind(field: Field) -> str:
    if field.schema.get("format") in FORMATS:
        return str(field.schema["format"])
    if "YYYY-MM-DD" in field.description:
        return "date"
    last = field.key.rpartition("_")[2]
    return next((name for name, pattern in KINDS.items() if re.fullmatch(pattern, last)), "")


def labelled(field: Field, text: str) -> Iterator[str]:
    """Values beside the field's own name, as in `city: Oslo`, `order 1042` and `3 nights`."""
    parts = [re.escape(word) for word in words.split(field.name)]
    own = [
        re.escape(stem) + r"\w{0,3}"
        for stem in sorted(words.stems(field.name) - {"id", "name", "num", "number"})
    ]
    whole, any_word = "[ _-]?".join(parts), "|".join(own) or "(?!)"
    if field.type in ("integer", "number"):
        patterns = [
            rf"(?i)\b{whole}\W? ?[:=] ?[$€£]?({NUMBER})",
            rf"(?i)({NUMBER})[ -]?(?:{any_word})\b(?! ?[:=])",
            rf"(?i)\b(?:{any_word})(?: is| of| id| number|:)? [#$€£]?({NUMBER})",
        ]
        text = in_digits(text)
    else:
        patterns = [
            rf"(?i:\b{whole})\W? ?[:=] ?(?:{QUOTED}|([^\n,;)]*[^\n,;). ]))",
            rf"(?i:\b(?:{any_word})s?(?: is| id| number| named| called)?) #?(?:{QUOTED}|([\w-]*\d[\w-]*))",
        ][: 2 if kind(field) in ("", "id", "code") else 1]
    for pattern in patterns:
        for found in re.finditer(pattern, text):
            yield found[found.lastindex or 0].partition(". ")[0]


def lookalikes(field: Field, text: str, today: date) -> Iterator[Any]:
    """Values of the field's own kind: a date for a date, and a word that matches its pattern."""
    if "pattern" in field.schema:
        yield from re.findall(r"[\w@+#](?:[\w@+./:-]*\w)?", text)
    if (wanted := kind(field)) in LOOKS:
        yield from _in_direction(field, text, re.findall(LOOKS[wanted], text))
    if wanted in ("date", "date-time"):
        days = [str(found.day) for found in find_dates(" ".join(text.split()), today)]
        clock = next(iter(re.findall(r"\b\d\d:\d\d\b", text)), "09:00")
        yield from days if wanted == "date" else (f"{day}T{clock}:00Z" for day in days)
    if wanted == "place":
        found = names(text)
        after = [name for name in found if re.search(rf"\b(?:in|at|to|from|near) {re.escape(name)}", text)]
        yield from _in_direction(field, text, after + found)


def guesses(field: Field, text: str) -> Iterator[str]:
    """Values that only stand out: any number for a number, and quotations and names for a string."""
    if field.type in ("integer", "number"):
        yield from re.findall(NUMBER, in_digits(text))
    elif field.type == "string":
        yield from re.findall(QUOTED, text)
        if kind(field) in ("", "id", "code", "place", "search"):
            yield from re.findall(COMPOUND, text)
            yield from _in_direction(field, text, names(text))
            yield from re.findall(ID, text)


def names(text: str) -> list[str]:
    """Capitalised words. One that starts a sentence may be no name, so it comes last."""
    found = []
    for match in re.finditer(NAME, text):
        first, _, rest = match[0].partition(" ")
        opens = not re.search(r"[\w,] $", text[max(match.start() - 2, 0) : match.start()])
        before_a_code = rest.isupper() and not first.isupper()  # as in "Price AAPL"
        plain = before_a_code or words.SMALL.fullmatch(first) or words.ORDER.fullmatch(first)
        name = rest.removeprefix("of ") if plain and (opens or first == "I") else match[0]
        if name and not WHEN.fullmatch(name):
            found.append((opens and not plain and not rest, name))
    return [name for _, name in sorted(found, key=lambda pair: pair[0])]


def beside(value: Any, text: str) -> list[str]:
    """The value with those that are listed beside it, as in "Oslo, Rome and Lima"."""
    like = next((p for p in (ID, NUMBER, NAME) if re.fullmatch(p, str(value))), r"[a-z][\w-]+")
    for found in re.finditer(rf"(?<![\w-])(?:{like})(?:, (?:{like}))*(?:{AND}(?:{like}))", text):
        listed = names(found[0]) if like == NAME else re.split(AND, found[0])
        listed = sorted(
            (each for each in listed if not words.ORDER.fullmatch(each) and words.stems(each)), key=text.find
        )
        if str(value) in listed:
            return listed
    return [str(value)]


def choices(field: Field, text: str, rules: str) -> Iterator[Any]:
    """The options that the text names. Then the one whose definition in `rules` it is nearest to."""
    options = field.schema["enum"]

    def position(option: Any) -> int:
        found = re.search(rf"(?i)(?<!not )\b{'[ _-]'.join(words.split(str(option))) or '(?!)'}s?\b", text)
        return found.start() if found and not words.SMALL.fullmatch(found[0]) else -1

    def definition(option: Any) -> str:
        clauses = re.split(r"[;\n]|\. |(?<=\)),", f"{field.description}\n{rules}")
        about = [
            c for c in clauses if [o for o in options if words.stems(str(o)) <= words.stems(c)] == [option]
        ]
        return " ".join([str(option), *about])

    yield from _in_direction(field, text, sorted((o for o in options if position(o) >= 0), key=position))
    yield from words.closest(options, text, definition)


def flags(field: Field, text: str) -> Iterator[bool]:
    """True if the text has the words of the field's name, and false if it denies them."""
    wanted = words.stems(field.name) - {"includ"}
    for clause in re.split(r"[.,;!?\n]", text):
        if wanted and wanted <= words.stems(clause):
            yield not re.search(r"(?i)\b(?:no|not|never|without|false)\b|n['’]t\b", clause)


def in_digits(text: str) -> str:
    return re.sub(rf"(?i)\b(?:{'|'.join(SPELT)})\b", lambda word: str(SPELT.index(word[0].lower()) + 2), text)


def _in_direction(field: Field, text: str, values: list[Any]) -> list[Any]:
    """An origin is the value after "from", and a destination the one after "to"."""
    name = set(words.split(field.name))
    word = "from" if name & FROM else "(?:in)?to" if name & TO else None
    return sorted(values, key=lambda v: not (word and re.search(rf"(?i)\b{word} {re.escape(str(v))}", text)))
