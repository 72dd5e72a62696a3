"""Text from mail or from a model stays text, wherever it is shown."""

import re

# Control characters, the marks that reorder a line, and halves of a surrogate pair.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
MARKUP = re.compile(r"[\\`*\[\]<>~|$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|#$")
LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")


def visible(text: str) -> str:
    """Spell out whatever a terminal would obey instead of showing."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def as_markdown(text: str) -> str:
    """One line that a Markdown renderer shows letter for letter."""
    escaped = MARKUP.sub(lambda found: "\\" + found[0], one_line(text))
    return LIST_NUMBER.sub(r"\1\\\2", escaped)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
