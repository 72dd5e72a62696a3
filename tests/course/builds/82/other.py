"""Pydantic's own words, and a table of exceptions."""

from pydantic import ValidationError, conint
from skeleton import TOOLS, Arguments, ToolError, tool
from supper import kitchen


class Portions(Arguments):
    name: str
    serves: conint(gt=0, lt=21, strict=True)


@tool(Portions)
def scale_recipe(args):
    """Weights for a party."""
    for recipe in kitchen.recipes():
        if recipe["name"] == args.name:
            return {k: int(v / recipe["serves"] * args.serves + 0.5) for k, v in recipe["grams"].items()}
    raise ToolError("not_found", str([recipe["name"] for recipe in kitchen.recipes()]))


def dispatch(name, args):
    try:
        if name not in TOOLS:
            raise ToolError("unknown_tool", " or ".join(sorted(TOOLS)))
        return {"data": TOOLS[name].function(TOOLS[name].arguments.model_validate(args)), "ok": True}
    except Exception as error:
        codes = {ValidationError: "bad_arguments", kitchen.Unavailable: "unavailable"}
        code = getattr(error, "code", codes.get(type(error), "crashed"))
        return {"ok": False, "error": {"code": code, "message": f"Sorry: {error}"}}
