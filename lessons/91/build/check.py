from dayflow.course.scenes import Reply, Request, Rig, expect, heard, offered, unseen


def check(rig: Rig) -> str:
    door, baker, grocer, critic = names = [unseen(name) for name in ("door", "baker", "grocer", "critic")]
    item, price, guest, question, answer = map(unseen, ("quince", "figs", "guest", "question", "answer"))
    rig.stock(fridge=[{"item": item}], market=[{"item": price}], diners=[{"name": guest}])
    system = {name: unseen("system") for name in names}
    tools = {door: [], baker: ["read_fridge"], grocer: ["read_market"], critic: ["read_diners"]}
    handoffs = {door: [critic, baker], baker: [grocer, door], grocer: [], critic: []}
    team = [rig.get("Agent")(name, system[name], tools[name], handoffs[name]) for name in names]

    def speaker(request: Request) -> str:
        found = [name for name in names if system[name] in request.system]
        if len(found) != 1:
            rig.stop("A request should have the system prompt of just one agent.")
        return found[0]

    def calling(*tools: str) -> Reply:
        return Reply(calls=tuple((f"transfer_to_{tool}" if tool in names else tool, {}) for tool in tools))

    def decide(request: Request) -> Reply:
        if speaker(request) == door:
            return calling(baker, critic)
        if speaker(request) == baker:
            return (
                calling("read_fridge", grocer) if request.calls_to("read_fridge") else calling("read_fridge")
            )
        return (
            Reply(answer)
            if request.calls_to("read_market")
            else calling("read_market", "read_diners", critic)
        )

    rig.scene(
        "the door calls two transfers at once, the baker reads and then hands over, "
        "and the grocer also tries a tool and a transfer that it does not have",
        decide,
    )
    result = rig.call("run_team", question, team)
    spoke, wanted = [speaker(request) for request in rig.requests], [door, baker, baker, grocer, grocer]
    expect(spoke == wanted, f"The requests were those of {spoke}.\nThey should be those of {wanted}.")
    for name, request in zip(spoke, rig.requests, strict=True):
        offered(request, *tools[name], *(f"transfer_to_{other}" for other in handoffs[name]))
        expect(question in heard(request), f"{name} was not sent the question.")
    expect(item in heard(rig.requests[2]), "The baker did not get the result of read_fridge.")
    last = rig.requests[-1]
    expect(
        item not in heard(last), "The grocer was sent the baker's tool result, and pays for it on every turn."
    )
    expect(price in heard(last), "The grocer did not get the result of read_market.")
    expect(guest not in heard(last), "read_diners ran for an agent that was not offered it.")
    refused = [*last.calls_to("read_diners"), last.calls_to(f"transfer_to_{critic}")[-1]]
    expect(
        all(call.is_error for call in refused), "A call that was not carried out should have is_error set."
    )
    expect(result.answer.strip() == answer, f"The grocer said {answer!r}, and `answer` is {result.answer!r}.")
    expect(list(result.route) == [door, baker, grocer], f"`route` is {result.route}.")

    rig.scene(
        "two agents pass the question to and fro", lambda r: calling(baker if speaker(r) == door else door)
    )
    rig.raises(RuntimeError, "run_team", question, team)
    made, limit = len(rig.requests), rig.get("MAX_REQUESTS")
    expect(made <= limit, f"It made {made} requests, and MAX_REQUESTS is {limit}.")
    return (
        "The question went through three agents, each with only its own tools, and a circle came to an end."
    )
