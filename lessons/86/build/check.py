from typing import Any

from dayflow.course.scenes import Reply, Request, Rig, expect, offered, tool, unseen


def check(rig: Rig) -> str:
    # The names do not tell a read from a write.
    look, order, book, fact, receipt, prompt, words = map(
        unseen, ("larder", "grocer", "farm", "fact", "receipt", "prompt", "answer")
    )
    yes, no, broken, later = ({"item": item} for item in ("bread", "caviar", "saffron", "butter"))
    plan = [(look, {}), (order, yes), (order, no), (book, broken), (order, no), (order, later)]
    asked: list[tuple[str, dict[str, Any]]] = []
    written: list[dict[str, Any]] = []
    too_soon: list[dict[str, Any]] = []

    def decide(request: Request) -> Reply:
        step = len(request.calls)
        return Reply("One moment.", (plan[step],)) if step < len(plan) else Reply(words)

    async def approve(name: str, args: dict[str, Any]) -> bool:
        asked.append((name, args))
        too_soon.extend(each for each in written if each == args)
        if args == broken:
            raise EOFError("The terminal has closed.")
        return args != no

    rig.scene(
        "the model reads, then tries to write bread (yes), caviar (no), saffron (approve raises), "
        "caviar again, and butter (yes)",
        decide,
    )
    writes = [tool(order, receipt, written), tool(book, receipt, written)]
    got = rig.call("run_gated", prompt, [tool(look, fact)], writes, approve)
    expect(rig.requests and prompt in rig.requests[0].task, "The model was never sent the prompt.")
    offered(rig.requests[0], look, order, book)
    expect(not too_soon, f"{too_soon} was written before anyone had been asked.")
    expect(
        written == [yes, later], f"Just bread and butter should be written, once each. These were: {written}"
    )
    wanted = [(order, yes), (order, no), (book, broken), (order, later)]
    expect(asked == wanted, f"approve() was asked about {asked}.\nIt should be asked about {wanted}.")

    results = rig.requests[-1].calls
    expect(len(results) == len(plan), f"The agent was stopped after {len(results)} of its {len(plan)} calls.")
    for call in results:
        should = fact if call.tool == look else receipt if call.args in written else "declined"
        expect(should in call.result.lower(), f"The result for {call.args} lacks {should!r}: {call.result}")
    expect(str(got).strip() == words, f"Its last words were {words!r}, and run_gated() returned {got!r}.")
    return "The read ran freely, two writes ran after a yes, and three were declined."
