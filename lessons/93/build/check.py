import math
from typing import Any

from dayflow.course.scenes import Reply, Request, Rig, expect, heard, offered, unseen

MODELS = ("claude-haiku-5-5", "claude-sonnet-5-5", "claude-haiku-5-5", "claude-sonnet-5-5")
SYSTEMS, SAID, BRIEFS = ([unseen(word) for _ in MODELS] for word in ("system", "words", "brief"))
TASK, LAST = unseen("task"), len(MODELS) - 1


def check(rig: Rig) -> str:
    roles = [rig.get("Role")(system, model) for system, model in zip(SYSTEMS, MODELS, strict=True)]

    rig.scene("four roles work as a pipeline", lambda request: Reply(SAID[place(rig, request)]))
    piped = rig.call("pipeline", TASK, roles)
    spoke(rig, [0, 1, 2, 3])
    for number, request in enumerate(rig.requests):
        offered(request)
        expect(TASK in heard(request), f"Role {number} was not sent the task.")
        expect(
            not number or SAID[number - 1] in heard(request), f"Role {number} did not hear the one before."
        )
    agrees(rig, piped, SAID[LAST])

    def delegates(request: Request) -> Reply:
        number = place(rig, request)
        if number == LAST or len(request.calls) == (2 if number == 1 else 1):
            return Reply(SAID[number])
        return Reply("I will ask.", (("delegate", {"brief": BRIEFS[number + 1]}),))

    rig.scene("four roles call each other as tools, and the second delegates twice", delegates)
    nested = rig.call("as_tool", TASK, roles)
    spoke(rig, [0, 1, 2, 3, 2, 1, 2, 3, 2, 1, 0])
    for request in rig.requests:
        number = place(rig, request)
        offered(request, *(["delegate"] if number < LAST else []))
        expect(
            (BRIEFS[number] if number else TASK) in request.task, f"Role {number} lacked its task or brief."
        )
        expect(not number or TASK not in heard(request), f"Role {number} was sent more than its brief.")
        for call in request.calls:
            expect(SAID[number + 1] in call.result, f"A delegate's words did not come back: {call.result}")
    agrees(rig, nested, SAID[0])
    return f"Both bills are right: {piped.requests} requests as a pipeline, {nested.requests} as tools."


def place(rig: Rig, request: Request) -> int:
    found = [number for number, system in enumerate(SYSTEMS) if system in request.system]
    if len(found) != 1 or request.model != MODELS[found[0]]:
        rig.stop("A request should have the system prompt of one role, and that role's model.")
    return found[0]


def spoke(rig: Rig, wanted: list[int]) -> None:
    order = [place(rig, request) for request in rig.requests]
    expect(order == wanted, f"Counting from 0, the roles spoke in the order {order}. It should be {wanted}.")


def agrees(rig: Rig, bill: Any, answer: str) -> None:
    expect(bill.answer.strip() == answer, f"`answer` is {bill.answer!r}, and should be {answer!r}.")
    tokens = rig.model.billed()
    counted = {name: tokens[name] for name in ("input_tokens", "output_tokens")}
    for name, right in {"requests": len(rig.requests), **counted, "dollars": rig.dollars}.items():
        got = getattr(bill, name)
        expect(
            math.isclose(got, right, rel_tol=0.001),
            f"`{name}` is {got:g}, and the endpoint counted {right:g}.",
        )
