from dayflow.course.scenes import Reply, Request, Rig, expect, heard, unseen


def check(rig: Rig) -> str:
    earlier = every_call_is_answered(rig)
    a_failure_is_a_result(rig, earlier)
    rig.scene("the model calls tools for ever", lambda _: Reply(calls=(("read_fridge", {}),)))
    rig.raises(RuntimeError, "ask", "What now?")
    made, limit = len(rig.requests), rig.get("MAX_TURNS")
    expect(made == limit, f"ask() gave up after {made} requests, and MAX_TURNS is {limit}.")
    return f"Your loop answered every call, reported a failed tool, and gave up after {made} turns."


def every_call_is_answered(rig: Rig) -> str:
    item, dish, question, answer = map(unseen, ("quince", "tart", "question", "answer"))
    rig.stock(fridge=[{"item": item}], recipes=[{"name": dish, "grams": {item: 300}}])

    def decide(request: Request) -> Reply:
        if not request.calls:
            return Reply("Let me look.", (("read_fridge", {}), ("find_recipes", {"ingredient": "salt"})))
        if len(request.calls) == 2:
            return Reply(calls=(("find_recipes", {"ingredient": item}),))
        return Reply(answer)

    rig.scene("the model calls two tools at once, then a third, and then answers", decide)
    got = rig.call("ask", question)
    expect(rig.requests, f"ask() returned {got!r}, and sent the model nothing.")
    for request in rig.requests:
        expect(question in request.task, "A request did not begin with the question.")
        expect(rig.get("SYSTEM") in request.system, "A request lacked SYSTEM.")
        expect({"read_fridge", "find_recipes"} <= request.tools.keys(), "A request did not offer TOOLS.")
    calls = rig.requests[-1].calls
    expect(len(calls) == 3, f"The last request held the results of {len(calls)} of the 3 calls.")
    for call in calls:
        wanted = item if call.tool == "read_fridge" else "[]" if call.args["ingredient"] == "salt" else dish
        expect(wanted in call.result, f"{call.tool}({call.args}) got the wrong result: {call.result}")
        expect(not call.is_error, f"{call.tool} worked, but its result has is_error set.")
    expect(str(got).strip() == answer, f"The model answered {answer!r}, and ask() returned {got!r}.")
    return question


def a_failure_is_a_result(rig: Rig, earlier: str) -> None:
    dish, answer = unseen("stew"), unseen("answer")
    rig.stock(recipes=[{"name": dish, "grams": {"beans": 200}}])
    calls = (("read_fridge", {}), ("find_recipes", {"ingredient": "beans"}), ("order_pizza", {}))

    def decide(request: Request) -> Reply:
        return Reply(answer) if request.calls else Reply(calls=calls)

    rig.scene("the fridge cannot be read, and the model also calls a tool that does not exist", decide)
    got = rig.call("ask", "Anything with beans?")
    expect(answer in str(got), f"The model never got to answer. ask() returned {got!r}.")
    last = rig.requests[-1]
    expect(earlier not in heard(last), "The request still held the conversation of the last call to ask().")
    for tool, words in {"read_fridge": "cannot be read", "order_pizza": "no tool called"}.items():
        [call] = last.calls_to(tool)
        expect(words in call.result, f"The model was not told why {tool} failed. It got: {call.result}")
        expect(call.is_error, f"{tool} failed, but its result does not have is_error set.")
    [good] = last.calls_to("find_recipes")
    expect(dish in good.result and not good.is_error, "One tool's failure spoiled the result of another.")
