"""What a specialist returns. The schema that it is sent is made from these models."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

Kind = Literal["request", "personal", "newsletter", "promotion", "automated"]
# A model leaves a date out, which is shorter than a null.
Day = Annotated[date | None, WithJsonSchema({"type": "string", "description": "For a deadline: YYYY-MM-DD"})]


def _trim(schema: dict[str, Any]) -> None:
    """Every shard pays for the schema, and titles and defaults tell a model nothing."""
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
        part.pop("default", None)


class Shape(BaseModel):
    # The API enforces a schema only if each of its objects is closed.
    model_config = ConfigDict(frozen=True, extra="forbid", json_schema_extra=_trim)


class Deadline(Shape):
    due: Day = None  # None if it could not be read
    what: str = ""


class Verdict(Shape):
    kind: Kind
    ask: str = Field("", description="For a request: what they ask, in one sentence")
    reply: str = Field("", description="For a request: a suggested reply, in one sentence")
    due: Day = None
    what: str = Field("", description="For a deadline: what is due, if that is not the ask")
    more_deadlines: tuple[Deadline, ...] = ()

    @property
    def needs_reply(self) -> bool:
        return self.kind == "request"

    @property
    def deadlines(self) -> tuple[Deadline, ...]:
        first = [Deadline(due=self.due, what=self.what)] if self.due or self.what else []
        return (*first, *self.more_deadlines)


class Cited(Shape):
    id: str


class Row(Verdict, Cited):  # in this order, the id is the first field
    pass


# Most mail needs nothing, and its whole verdict is its id in a list. Output tokens are the slow ones.
class Rest(Shape):
    personal: tuple[str, ...] = ()
    newsletter: tuple[str, ...] = ()
    promotion: tuple[str, ...] = ()
    automated: tuple[str, ...] = ()


class Answer(Shape):
    verdicts: tuple[Row, ...]
    rest: Rest
