"""Builds a value that fits a schema. A source proposes values, and the schema has the last word."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Protocol

from dayflow.offline.general import placeholders
from dayflow.offline.general.fields import Field
from dayflow.offline.general.records import as_text
from dayflow.offline.request import Json


class Source(Protocol):
    """The request, as a place to find values in."""

    @property
    def usual_number(self) -> int: ...

    def values(self, field: Field, required: bool) -> Iterator[Any]:
        """Whatever might be meant for this field, the likeliest first."""

    def items(self, field: Field, required: bool) -> Sequence["Source"]:
        """A source for each item of this list."""

    def inside(self, field: Field) -> "Source":
        """The source for this object's properties."""


@dataclass(frozen=True)
class Exactly:
    """The source of one known value."""

    value: Any
    usual_number: int = 0

    def values(self, field: Field, required: bool) -> Iterator[Any]:
        yield self.value

    def items(self, field: Field, required: bool) -> Sequence[Source]:
        return ()

    def inside(self, field: Field) -> Source:
        return self


def fill(schema: Json, source: Source) -> Any:
    """A schema that nothing fits gets an empty object, and the caller's own check then says why."""
    return next(fits(Field.top(schema), source), {})


def fits(
    field: Field, source: Source, required: bool = True, taken: Sequence[Any] = (), make_up: bool = True
) -> Iterator[Any]:
    """The values that fit: those that the source has and then, if one is required, made-up ones."""
    shapes = list(field.shapes())
    found = ((shape, value) for shape in shapes for value in _found(shape, source, required))
    for shape, value in chain(found, _made_up(shapes, source) if required and make_up else ()):
        if value not in taken and shape.accepts(value) and field.accepts(value):
            yield value


def _found(shape: Field, source: Source, required: bool) -> Iterator[Any]:
    if shape.type == "null":
        return
    for value in source.values(shape, required) if shape.name or not shape.properties else ():
        with suppress(ValueError, TypeError, OverflowError):
            yield _as_type(value, shape)
    if shape.type == "array" and (sources := source.items(shape, required)):
        yield _array(shape, sources, source)
    if shape.type == "object":
        inner = source.inside(shape)
        if required or any(list(inner.values(field, False)) for field in shape.properties.values()):
            yield (first := _object(shape, inner))
            for name, field in shape.properties.items():  # for a list whose items must differ
                yield from (first | {name: value} for value in fits(field, inner))


def _made_up(shapes: list[Field], source: Source) -> Iterator[tuple[Field, Any]]:
    for shape in shapes:
        usual = [shape.schema["default"]] if "default" in shape.schema else []
        yield from ((shape, value) for value in usual + ([None] if shape.type == "null" else []))
    for shape in shapes:
        yield from ((shape, value) for value in shape.schema.get("examples", []))
        yield from ((shape, value) for value in placeholders.scalars(shape, source.usual_number))
        if shape.type == "array":
            yield shape, _array(shape, [], source)


def _object(shape: Field, source: Source) -> Json:
    filled: Json = {}
    needed, least = shape.required, shape.schema.get("minProperties", 0)
    for name, field in shape.properties.items():
        for value in fits(field, source, name in needed or len(filled) < least):
            filled[name] = value
            needed += shape.schema.get("dependentRequired", {}).get(name, [])
            break
    spare = {f"item{n}": shape.schema.get("additionalProperties", {}) for n in range(len(filled), least)}
    return filled | {
        name: next(fits(shape.child(name, schema), source), None) for name, schema in spare.items()
    }


def _array(shape: Field, sources: Sequence[Source], whole: Source) -> list[Any]:
    least, most = shape.schema.get("minItems", 0), shape.schema.get("maxItems", math.inf)
    items: list[Any] = []
    for source in [*sources, *[whole] * least]:
        if len(items) >= (least if source is whole else most):
            continue
        field, taken = shape.item(len(items)), items if shape.schema.get("uniqueItems") else ()
        items += islice(fits(field, source, True, taken, make_up=source is whole), 1)
    return items


def _as_type(value: Any, shape: Field) -> Any:
    """Text gives "12" where 12 is wanted, and a result gives 12 where "12" is."""
    if value is None or value in shape.schema.get("enum", []):
        return value
    if shape.type in ("integer", "number") and isinstance(value, str):
        number = float(value.replace(",", "").strip("$€£%# "))
        return int(number) if number == int(number) else number
    if shape.type == "boolean" and isinstance(value, str):
        return {"true": True, "yes": True, "false": False, "no": False}.get(value.lower(), value)
    if shape.type == "string" and "type" in shape.schema:
        return as_text(value)[: shape.schema.get("maxLength")]
    return value
