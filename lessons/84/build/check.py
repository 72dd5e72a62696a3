import math
from typing import Any

from dayflow.course.scenes import Reply, Request, Rig, expect, offered, refuse, tool, unseen

SMALL = "claude-haiku-5-5"


def check(rig: Rig) -> str:
    a_good_run(rig)
    fridge = [rig.call("sdk_tool", "read_fridge")]
    look = Reply(calls=(("read_fridge", {}),))

    rig.scene("the model calls tools for ever, with max_turns=2", lambda _: look)
    ends_badly(rig, rig.call("run_agent", "You cook.", "Well?", fridge, max_turns=2))
    expect(len(rig.requests) == 2, f"The agent made {len(rig.requests)} requests.")

    name, fact = unseen("tides"), unseen("fact")
    rig.scene(
        "the tool is not one of Supper's, and the API fails at the second request",
        lambda request: refuse() if request.calls else Reply(calls=((name, {}),)),
    )
    ends_badly(rig, rig.call("run_agent", "You sail.", "Well?", [tool(name, fact)]))
    results = [call.result for call in rig.requests[-1].calls]
    expect(fact in str(results), f"The tool did not run. The model got: {results}")
    return "Your agent had just its own tools, and reported its cost however it ended."


def a_good_run(rig: Rig) -> None:
    dish, system, prompt, words = map(unseen, ("tart", "system", "prompt", "answer"))
    recipe = {"id": "r1", "name": dish, "serves": 2, "minutes": 30, "grams": {"quince": 300}}
    rig.stock(recipes=[recipe])
    calls = (("find_recipes", {"ingredient": "quince"}), ("read_market", {}))

    def decide(request: Request) -> Reply:
        return Reply(words) if request.calls else Reply("Let me look.", calls)

    rig.scene("the model calls one tool that works and one that fails, and then answers", decide)
    tools = [rig.call("sdk_tool", name) for name, _ in calls]
    answer = rig.call("run_agent", system, prompt, tools, model=SMALL)
    expect(rig.requests, f"run_agent() sent the model nothing, and returned {answer!r}.")
    first, last = rig.requests[0], rig.requests[-1]
    expect(
        system in first.system and prompt in first.task, "The request lacked the system prompt or the prompt."
    )
    expect(first.model == SMALL, f"It was asked to use {SMALL}, and used {first.model}.")
    offered(first, "find_recipes", "read_market")
    expect(first.takes("find_recipes", "ingredient"), "The schema of find_recipes lacks its argument.")
    expect("ingredient" in first.tools["find_recipes"]["description"], "find_recipes lost its description.")
    expect(len(last.calls) == 2, f"The model got {len(last.calls)} results for its 2 calls.")

    [good], [bad] = last.calls_to("find_recipes"), last.calls_to("read_market")
    expect(
        good.envelope == {"ok": True, "data": [recipe]},
        f"find_recipes gave no envelope of its data: {good.result}",
    )
    expect("cannot be read" in bad.result, f"The model was not told why read_market failed: {bad.result}")
    expect(bad.is_error and not good.is_error, "is_error should be set on the failed call, and only on that.")
    expect(answer.error is None, f"The run went well, but `error` is {answer.error!r}.")
    expect(answer.text.strip() == words, f"Its last words were {words!r}, and `text` is {answer.text!r}.")
    billed(rig, answer)


def ends_badly(rig: Rig, answer: Any) -> None:
    expect(answer.error, f"The agent did not finish, but run_agent() returned {answer!r}.")
    billed(rig, answer)


def billed(rig: Rig, answer: Any) -> None:
    right = math.isclose(answer.cost_usd or 0, rig.dollars, rel_tol=0.001)
    expect(right, f"The run cost ${rig.dollars:.6f}, and `cost_usd` is {answer.cost_usd!r}.")
