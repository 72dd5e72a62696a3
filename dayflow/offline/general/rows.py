"""A row is one thing that a result or a prompt lists: a record, or a line of text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from dayflow.offline.general import records, words
from dayflow.offline.general.fields import Field
from dayflow.offline.request import Json


@dataclass(frozen=True)
class Row:
    text: str
    record: Json
    under: str = ""  # the keys on the way to it
    listed: bool = False  # whether it is an item of a JSON list
    origin: str = ""  # the tool that gave it, or the heading above it

    @property
    def heads_a_table(self) -> bool:
        """Whether it is only the wrapping around other rows, such as a page."""
        return not self.listed and _holds_a_table(self.record)

    def values(self, field: Field) -> Iterator[Any]:
        """What the record has under the field's name. An order's `id` will do for `order_id`."""
        wanted = words.stems(field.name)
        for record in [self.record, *(inner for inner in self.record.values() if isinstance(inner, dict))]:
            for key, value in record.items():
                if words.snake(key) == field.key or (wanted and words.stems(key) == wanted):
                    yield value
        if wanted - words.stems(f"{self.origin} {self.under}") in ({"id"}, {"nam"}, {"titl"}):
            last = field.key.rpartition("_")[2].removesuffix("s")
            yield from (value for key, value in self.record.items() if key.lower() == last)

    def near_values(self, field: Field) -> Iterator[Any]:
        """What it has under a name like the field's: `lat` for `latitude`, and `temp_c` for `temperature`."""
        for key, value in self.record.items():
            for one in words.stems(key):
                if any(_alike(one, other) for other in words.stems(field.name)):
                    yield value


def rows_of(pieces: Iterable[Any], under: str = "", listed: bool = False) -> Iterator[Row]:
    for piece in pieces:
        if isinstance(piece, list):
            yield from rows_of(piece, under, listed=True)
        elif isinstance(piece, dict):
            tables = {key: value for key, value in piece.items() if _holds_a_table(value)}
            own = {key: value for key, value in piece.items() if key not in tables}
            yield Row(records.as_text(own), piece, under, listed)
            for key, value in tables.items():
                yield from rows_of([value], f"{under} {key}")
        else:
            text = records.as_text(piece).removeprefix("- ")
            yield Row(text, records.pairs(text), under, listed)


def _holds_a_table(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_a_table, value.values()))
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _alike(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return short == long or (len(short) >= 3 and long.startswith(short))
