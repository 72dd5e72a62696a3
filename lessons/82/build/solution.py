"""Supper, part 2: each tool is defined once, and every call goes through one door."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from supper import kitchen


class ToolError(Exception):
    """A tool cannot do as it was asked."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class Tool:
    function: Callable[[Any], object]  # takes an instance of `arguments`
    arguments: type[Arguments]


TOOLS: dict[str, Tool] = {}


def tool(arguments: type[Arguments] = Arguments) -> Callable[[Callable[[Any], object]], Tool]:
    """Register a function under its own name. Its docstring is what the model reads."""

    def register(function: Callable[[Any], object]) -> Tool:
        return TOOLS.setdefault(function.__name__, Tool(function, arguments))

    return register


def describe(name: str) -> dict[str, Any]:
    """A tool, as the Messages API wants it."""
    schema = TOOLS[name].arguments.model_json_schema()
    return {"name": name, "description": TOOLS[name].function.__doc__, "input_schema": schema}


@tool()
def read_fridge(args: Arguments) -> object:
    """What is in the fridge, and how long it will keep."""
    return kitchen.fridge()


@tool()
def read_market(args: Arguments) -> object:
    """What the market sells today, with prices."""
    return kitchen.market()


@tool()
def read_diners(args: Arguments) -> object:
    """Who is coming to supper, and what each of them avoids."""
    return kitchen.diners()


class Search(Arguments):
    ingredient: str = Field(description="One ingredient, such as leeks")


@tool(Search)
def find_recipes(args: Search) -> object:
    """The recipes that use an ingredient."""
    return [recipe for recipe in kitchen.recipes() if args.ingredient.lower() in recipe["grams"]]


# Add a tool called scale_recipe, with a description, so that the model need do no sums.
# - It has two required arguments: `name`, a recipe's exact name, and `serves`, a whole number from 1 to 20.
# - It returns {ingredient: grams} for that many people, each weight rounded to a whole number.
# - For an unknown name it fails with the code "not_found", and its message lists the names that there are.
# <yours>
class Scale(Arguments):
    name: str = Field(description="The recipe's exact name")
    serves: int = Field(ge=1, le=20, description="How many people will eat")


@tool(Scale)
def scale_recipe(args: Scale) -> object:
    """The grams of each ingredient that a recipe needs for a number of people."""
    recipes = {recipe["name"]: recipe for recipe in kitchen.recipes()}
    if args.name not in recipes:
        raise ToolError("not_found", f"There is no such recipe. Use one of: {', '.join(recipes)}.")
    recipe = recipes[args.name]
    return {item: round(grams * args.serves / recipe["serves"]) for item, grams in recipe["grams"].items()}


# </yours>


def dispatch(name: str, args: object) -> dict[str, Any]:
    """Run any tool in TOOLS, and never raise.

    Return {"ok": True, "data": what it returned}, or {"ok": False, "error": {"code": …, "message": …}}:

    when                               the code           the message
    there is no such tool              "unknown_tool"     lists the tools that there are
    `args` do not fit its arguments    "bad_arguments"    names the argument, if one is at fault
    it raises ToolError                the error's own    holds the error's own
    it raises kitchen.Unavailable      "unavailable"      holds the error's own
    it raises any other exception      "crashed"          is up to you
    """
    # <yours>

    def failure(code: str, message: str) -> dict[str, Any]:
        return {"ok": False, "error": {"code": code, "message": message}}

    if name not in TOOLS:
        return failure("unknown_tool", f"There is no such tool. Use one of: {', '.join(TOOLS)}.")
    try:
        checked = TOOLS[name].arguments.model_validate(args)
    except ValidationError as error:
        problems = (f"{each['loc'][0] if each['loc'] else name}: {each['msg']}" for each in error.errors())
        return failure("bad_arguments", "; ".join(problems))
    try:
        return {"ok": True, "data": TOOLS[name].function(checked)}
    except ToolError as error:
        return failure(error.code, str(error))
    except kitchen.Unavailable as error:
        return failure("unavailable", str(error))
    except Exception as error:
        return failure("crashed", f"{name} has a bug ({type(error).__name__}). Carry on without it.")
    # </yours>


if __name__ == "__main__":
    print(dispatch("scale_recipe", {"name": "Spinach dal", "serves": 6}))
    print(dispatch("scale_recipe", {"name": "Toast", "serves": 1}))
    print(dispatch("scale_recipe", {"name": "Spinach dal", "serves": 0}))
    print(dispatch("order_pizza", {}))
