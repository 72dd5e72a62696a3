from typing import Any

from dayflow.course.scenes import Rig, expect, unseen


def check(rig: Rig) -> str:
    the_door(rig)
    the_new_tool(rig)
    return "dispatch() gave an envelope for every outcome, and scale_recipe did the sums."


def the_door(rig: Rig) -> None:
    item, code, reason = map(unseen, ("quince", "code", "reason"))
    rig.stock(fridge=[{"item": item}])
    gives(rig, "read_fridge", {}, [{"item": item}])

    @rig.get("tool")()
    def light_oven(args: Any) -> None:
        raise rig.get("ToolError")(code, reason)

    @rig.get("tool")()
    def drop_the_dish(args: Any) -> None:
        raise KeyError("dish")

    fails(rig, "order_pizza", {}, "unknown_tool", "read_fridge", "light_oven")
    fails(rig, "find_recipes", {}, "bad_arguments", "ingredient")
    fails(rig, "find_recipes", {"ingredient": "leeks", "colour": "red"}, "bad_arguments", "colour")
    fails(rig, "find_recipes", ["leeks"], "bad_arguments")
    fails(rig, "light_oven", {}, code, reason)
    fails(rig, "read_market", {}, "unavailable", "cannot be read")
    fails(rig, "drop_the_dish", {}, "crashed")


def the_new_tool(rig: Rig) -> None:
    tart, stew, fruit = map(unseen, ("Tart", "Stew", "quince"))
    rig.stock(
        recipes=[
            {"id": "r1", "name": stew, "serves": 2, "minutes": 50, "grams": {"beans": 250}},
            {"id": "r2", "name": tart, "serves": 3, "minutes": 40, "grams": {fruit: 100, "flour": 200}},
        ]
    )
    rig.scene("the check looks for your new tool")
    expect("scale_recipe" in rig.get("TOOLS"), "TOOLS has no scale_recipe.")
    expect(rig.call("describe", "scale_recipe")["description"], "It has no docstring for the model to read.")
    gives(rig, "scale_recipe", {"name": tart, "serves": 5}, {fruit: 167, "flour": 333})
    gives(rig, "scale_recipe", {"name": stew, "serves": 20}, {"beans": 2500})
    gives(rig, "scale_recipe", {"name": stew, "serves": 1}, {"beans": 125})
    fails(rig, "scale_recipe", {"name": "Toast", "serves": 2}, "not_found", tart, stew)
    fails(rig, "scale_recipe", {"name": tart}, "bad_arguments", "serves")
    for serves in (0, 21, 2.5, "many"):
        fails(rig, "scale_recipe", {"name": tart, "serves": serves}, "bad_arguments", "serves")


def gives(rig: Rig, name: str, args: object, data: object) -> None:
    rig.scene(f"the call is dispatch({name!r}, {args!r})")
    got, wanted = rig.call("dispatch", name, args), {"ok": True, "data": data}
    expect(got == wanted, f"It returned {got!r}.\nIt should return {wanted!r}.")


def fails(rig: Rig, name: str, args: object, code: str, *words: str) -> None:
    rig.scene(f"the call is dispatch({name!r}, {args!r})")
    got = rig.call("dispatch", name, args)
    error = got.get("error") if isinstance(got, dict) and got.get("ok") is False else None
    expect(
        isinstance(error, dict) and error.get("code") == code,
        f"It returned {got!r}.\nThe code should be {code!r}.",
    )
    message = got["error"].get("message")
    expect(isinstance(message, str) and message, f"The error has no message: {got!r}")
    for word in words:
        expect(word in message, f"A model could not act on {message!r}. It should mention {word!r}.")
