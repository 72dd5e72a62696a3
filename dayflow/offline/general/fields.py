"""A place in a JSON Schema: the shapes that it allows, and whether a value fits it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

from jsonschema import Draft7Validator, Draft202012Validator, FormatChecker, SchemaError
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from dayflow.offline.general.words import snake
from dayflow.offline.request import ISO_DATE, Json
from dayflow.offline.strict import Refused

# How to know a format in a text, and a value for when the text has none.
FORMATS = {
    "date": (ISO_DATE, "2026-01-01"),
    "date-time": (rf"{ISO_DATE}T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)", "2026-01-01T09:00:00Z"),
    "time": (r"\d\d:\d\d:\d\d(?:Z|[+-]\d\d:\d\d)", "09:00:00Z"),
    "duration": (r"P(?=T?\d)[\dYMWDTHS]+", "PT1H"),
    "email": (r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", "someone@example.com"),
    "uri": (r"[a-z]{2,10}://[^\s\"'<>]*[\w/]", "https://example.com/"),
    "hostname": (r"[a-z\d-]{1,63}(?:\.[a-z\d-]+)+", "example.com"),
    "ipv4": (r"\d{1,3}(?:\.\d{1,3}){3}", "192.0.2.1"),
    "ipv6": (r"(?:[\da-f]{1,4}:){7}[\da-f]{1,4}|(?:[\da-f]{1,4}:)*[\da-f]{0,4}::[\da-f:]*", "2001:db8::1"),
    "uuid": (r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", "00000000-0000-4000-8000-000000000000"),
}
# The keywords that give a type away, for a schema that names none.
HINTS = {
    "object": ("properties", "required"),
    "array": ("items", "prefixItems"),
    "number": ("minimum", "maximum"),
}


def _has_format(name: str, value: object) -> bool:
    return not isinstance(value, str) or bool(re.fullmatch(FORMATS[name][0], value))


CHECKER = FormatChecker(formats=())  # its own checks depend on which extras are installed
for _name in FORMATS:
    CHECKER.checks(_name)(partial(_has_format, _name))


@dataclass(frozen=True)
class Field:
    name: str
    schema: Json
    root: Json
    trail: tuple[str, ...] = ()  # the $refs followed to get here, so that a recursive schema ends

    @classmethod
    def top(cls, schema: Json) -> Self:
        try:
            _draft(schema).check_schema(schema, format_checker=None)
        except SchemaError as error:
            raise Refused(f"A JSON schema is not valid at {error.json_path}: {error.message}") from error
        return cls("", schema, schema)

    @classmethod
    def arguments(cls, tool: Json) -> Self:
        """A tool's input, as one plain object."""
        top = cls.top(tool["input_schema"])
        return next(top.shapes(), top)

    def child(self, name: str, schema: Json | bool) -> Self:
        return replace(
            self, name=name, schema=schema if isinstance(schema, dict) else {} if schema else {"not": {}}
        )

    @property
    def key(self) -> str:
        return snake(self.name)

    @property
    def type(self) -> str:
        hinted = (name for name, keywords in HINTS.items() if self.schema.keys() & keywords)
        return str(self.schema.get("type") or next(hinted, "string"))

    @property
    def description(self) -> str:
        return str(self.schema.get("description", ""))

    @property
    def required(self) -> list[str]:
        return list(self.schema.get("required", []))

    @cached_property
    def properties(self) -> dict[str, Self]:
        listed = self.schema.get("properties", {})
        unlisted = {
            name: self.schema.get("additionalProperties", {}) for name in self.required if name not in listed
        }
        return {name: self.child(name, schema) for name, schema in (listed | unlisted).items()}

    def item(self, index: int) -> Self:
        first, rest = self.schema.get("prefixItems", []), self.schema.get("items", {})
        if isinstance(rest, list):  # a tuple, as drafts before 2020 wrote it
            first, rest = rest, self.schema.get("additionalItems", {})
        return self.child(self.name, first[index] if index < len(first) else rest)

    def shapes(self) -> Iterator[Self]:
        """The same field once for each alternative, with one type and no $ref, allOf, anyOf or oneOf."""
        schema = dict(self.schema)
        if ref := schema.pop("$ref", None):
            if self.trail.count(ref) < 2:
                followed = replace(self, trail=(*self.trail, ref))
                yield from followed.child(self.name, _merged(self._target(ref), schema)).shapes()
        elif parts := schema.pop("allOf", None):
            for shape in self.child(self.name, parts[0]).shapes():
                rest = schema | {"allOf": parts[1:]}
                yield from shape.child(self.name, _merged(shape.schema, rest)).shapes()
        elif options := schema.pop("anyOf", None) or schema.pop("oneOf", None):
            for option in options:
                yield from self.child(self.name, _merged(option, schema)).shapes()
        elif isinstance(schema.get("type"), list):
            yield from (self.child(self.name, schema | {"type": each}) for each in schema["type"])
        else:
            yield self

    def accepts(self, value: Any) -> bool:
        try:
            return bool(self._validator.is_valid(value))
        except re.error:  # a pattern that JavaScript has and Python lacks
            return True
        except Unresolvable as error:
            raise _dangling(error.ref) from error

    @cached_property
    def _validator(self) -> Any:
        # With a registry of its own, jsonschema never fetches a $ref from the network.
        return _draft(self.root)(self.root, registry=Registry(), format_checker=CHECKER).evolve(
            schema=self.schema
        )

    def _target(self, ref: str) -> Any:
        try:
            return Registry().resolver_with_root(DRAFT202012.create_resource(self.root)).lookup(ref).contents
        except Unresolvable as error:
            raise _dangling(ref) from error


def _draft(schema: Json) -> Any:
    return Draft7Validator if "draft-0" in str(schema.get("$schema")) else Draft202012Validator


def _dangling(ref: str) -> Refused:
    return Refused(f"A JSON schema has the $ref {ref}, which is not in it. Put its target under $defs.")


def _merged(one: Json | bool, other: Json) -> Json:
    """One schema that asks for what both do, near enough: every value is checked against the real one."""
    if not isinstance(one, dict):
        return other
    both = one | other
    for keyword in ("required", "allOf"):
        if keyword in one and keyword in other:
            both[keyword] = one[keyword] + other[keyword]
    if "properties" in one and "properties" in other:
        twice = one["properties"].keys() & other["properties"].keys()
        joined = {name: {"allOf": [one["properties"][name], other["properties"][name]]} for name in twice}
        both["properties"] = one["properties"] | other["properties"] | joined
    return both
