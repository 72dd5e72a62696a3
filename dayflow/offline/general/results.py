"""What came back from one tool call, with the harness's wrappings taken off."""

import ast
import json
import re
import textwrap
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dayflow.offline.general import records
from dayflow.offline.request import Json

REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>", re.DOTALL)
PREVIEW = re.compile(r"<persisted-output>.*?Preview[^\n]*\n(.*?)(?:\n\.\.\.)?\s*</persisted-output>", re.S)
TOO_LARGE = re.compile(r"<persisted-output>|Error: result \(.*\) exceeds maximum allowed tokens")
SUBAGENT = re.compile(r"The report follows:\n(.*)\nagentId: ", re.DOTALL)


@dataclass(frozen=True, eq=False)  # two calls are two results, however alike
class Result:
    tool: str  # its full name, since two servers may each have a `search`
    args: Json
    raw: str
    is_error: bool

    @property
    def cut(self) -> bool:
        """Whether the harness held it back for its size."""
        return bool(TOO_LARGE.match(self.raw))

    @cached_property
    def text(self) -> str:
        if self.cut:
            return found[1] if (found := PREVIEW.match(self.raw)) else "…" * self.raw.startswith("<")
        if self.tool == "Agent" and (found := SUBAGENT.search(self.raw)):
            return textwrap.dedent(found[1])
        return re.sub(r"</?tool_use_error>", "", REMINDER.sub("", self.raw)).strip()

    @cached_property
    def value(self) -> Any:
        """The result as data if it is JSON, or what `str()` makes of a dict. Otherwise its text."""
        for parse in (json.loads, ast.literal_eval) if self.text.startswith(("{", "[")) else ():
            with suppress(ValueError, SyntaxError, TypeError, RecursionError):
                return json.loads(json.dumps(parse(self.text)))
        return self.text

    @property
    def failed(self) -> bool:
        said = self.value if isinstance(self.value, dict) else {}
        return self.is_error or said.get("ok") is False or bool(said.get("error"))

    @cached_property
    def pieces(self) -> list[Any]:
        """Its values and lines, without the envelope."""
        match self.value:
            case str(text):
                return list(records.pieces(text))
            case {"ok": True, "data": inner, **rest} | {"ok": False, "error": inner, **rest}:
                return [inner, rest] if rest else [inner]
        return [self.value]
