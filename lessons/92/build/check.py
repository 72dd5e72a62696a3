import asyncio
import json
import logging
import math
from typing import Any

from mcp import Client

from dayflow.course.scenes import Reply, Request, Rig, expect, fail, heard, offered, refuse, unseen

BUDGET = 3.0
ITEM, QUESTION, ANSWER = map(unseen, ("quince", "question", "answer"))
LOOK = Reply(calls=(("read_fridge", {}),))


def answers(request: Request) -> Reply:
    return Reply(ANSWER) if request.calls else LOOK


class Crashes(logging.Handler):
    """`mcp` tells a caller only that a tool crashed, and logs the reason. Printed, it joins the verdict."""

    def __init__(self, rig: Rig) -> None:
        super().__init__()
        self.rig = rig

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and (error := record.exc_info[1]):
            print(self.rig.describe(error.__cause__ or error))


def check(rig: Rig) -> str:
    logging.getLogger("mcp").addHandler(Crashes(rig))
    rig.stock(fridge=[{"item": ITEM}], recipes=[], diners=[])
    rig.finish(one_budget(rig, rig.call("build_server", BUDGET)))
    rig.finish(the_last_cent(rig, rig.call("build_server", 0.000001)))
    return "Your server billed a failed call, and let just one of three callers spend the last cent."


async def one_budget(rig: Rig, server: Any) -> None:
    async with Client(server) as client:
        rig.scene("a client lists the tools")
        tools = (await client.list_tools()).tools
        expect([tool.name for tool in tools] == ["plan_supper"], f"It has {[tool.name for tool in tools]}.")
        expect(tools[0].description, "plan_supper has no description.")
        takes = list(tools[0].input_schema.get("properties", {}))
        expect(takes == ["question"], f"A caller should choose only the question, and can choose {takes}.")

        rig.scene("the API fails at the agent's second request", lambda r: refuse() if r.calls else LOOK)
        result = await client.call_tool("plan_supper", {"question": QUESTION})
        expect(rig.requests, f"No agent ran. The result was: {text_of(result)}")
        expect(result.is_error, f"The result should be an error, and is: {text_of(result)}")
        wasted = rig.dollars

        rig.scene("one call has failed, and the next succeeds", answers)
        result = await client.call_tool("plan_supper", {"question": QUESTION})
        expect(not result.is_error, f"The result is an error: {text_of(result)}")
        expect(rig.requests and QUESTION in rig.requests[0].task, "No agent was sent the question.")
        offered(rig.requests[0], *rig.get("TOOLS"))
        expect(ITEM in heard(rig.requests[-1]), "The agent's call to read_fridge did not get the fridge.")
        try:
            said = json.loads(text_of(result))
        except ValueError:
            fail(f"The result is not JSON: {text_of(result)}")
        expect(str(said.get("answer")).strip() == ANSWER, f"`answer` is not the agent's last words: {said}")
        for name, right in {
            "cost_usd": rig.dollars,
            "budget_left_usd": BUDGET - wasted - rig.dollars,
        }.items():
            close = math.isclose(said.get(name, -1), right, abs_tol=0.0001)
            expect(close, f"`{name}` is {said.get(name)}, and should be {right:.4f}.")


async def the_last_cent(rig: Rig, server: Any) -> None:
    rig.scene("three calls arrive together at a new server, whose budget one call will empty", answers)
    async with Client(server) as client:
        results = await asyncio.gather(
            *(client.call_tool("plan_supper", {"question": QUESTION}) for _ in "123")
        )
    started = sum(not request.calls for request in rig.requests)
    expect(started == 1, f"{started} agents were started, and just one should be.")
    refused = [text_of(result) for result in results if result.is_error]
    expect(len(refused) == 2, f"Two of the results should be errors, and {len(refused)} are.")
    expect(all("budget" in text.lower() for text in refused), f"The caller is not told why: {refused[0]}")


def text_of(result: Any) -> str:
    return "".join(block.text for block in result.content if block.type == "text")
