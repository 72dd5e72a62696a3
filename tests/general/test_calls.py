"""Which of a learner's tools the offline model calls, with what, and what it then says."""

import pytest

UNITS = {"enum": ["celsius", "fahrenheit"]}
STRINGS = {"type": "array", "items": {"type": "string"}}
ADDRESS = {
    "type": "object",
    "properties": {"zip": {"type": "string", "pattern": r"^\d{5}$"}},
    "required": ["zip"],
}
ROWS = [{"id": n, "title": f"title-{n}"} for n in range(7)]


def broken(**_):
    raise OSError("the gauge is offline")


@pytest.mark.parametrize(
    ("prompt", "takes", "values"),
    [
        ("What is 17 plus 25?", {"a": float, "b": float}, [17, 25]),
        ("Work out (3 + 4) * 12 please", {"expression": str}, ["(3 + 4) * 12"]),
        (
            "Give me EUR from USD, 250",
            {"to_currency": str, "from_currency": str, "sum": int},
            ["EUR", "USD", 250],
        ),
        ("whats it like in paris", {"city": str}, ["paris"]),
        (
            "A 5-day outlook for San Jose in fahrenheit",
            {"place": str, "days": int, "u": UNITS},
            ["San Jose", 5, "fahrenheit"],
        ),
        ("A 30-day outlook", {"days": {"type": "integer", "minimum": 3, "maximum": 7}}, [3]),
        ("Where is order 1042?", {"order_id": str}, ["1042"]),
        ("Find books about octopus minds", {"query": str}, ["octopus minds"]),
        ("Today is 2026-03-10. Four of us, tomorrow at 19:30", {"size": int, "time": str}, [4, "19:30"]),
        ("Mail bob@x.org the file notes/a.md", {"path": str, "email": str}, ["notes/a.md", "bob@x.org"]),
        ("Compare Oslo, Rome and Lima", {"cities": STRINGS}, [["Oslo", "Rome", "Lima"]]),
        ("Ship it to Berlin 10115, not insured", {"to": ADDRESS, "insured": bool}, [{"zip": "10115"}, False]),
        (
            "Go",
            {"depth": {"type": "integer", "default": 4}, "note": {"type": ["integer", "null"]}},
            [4, None],
        ),
    ],
)
def test_arguments_come_from_the_prompt(agent, prompt, takes, values):
    agent.tool("books", takes).ask(prompt)
    assert agent.calls == [("books", dict(zip(takes, values, strict=True)))]


def test_a_list_in_the_prompt_takes_one_call_each(agent):
    said = agent.tool("price", {"ticker": str}, lambda ticker: ticker.lower()).ask("Price AAPL and MSFT.")
    assert "aapl" in said and "msft" in said and "stand-in" in said


def test_a_tool_waits_for_the_result_that_holds_its_id(agent):
    orders = {"orders": [{"id": "o9", "item": "kettle"}, {"id": "o7", "item": "lamp"}]}
    agent.tool("refund_order", {"order_id": str}).tool(
        "list_orders", {"customer_id": str}, lambda **_: orders
    )
    agent.tool("find_customer", {"name": str}, lambda name: {"id": "c42"}).ask("Refund Maria Lopez her lamp")
    assert [list(args.values()) for _, args in agent.calls] == [["Maria Lopez"], ["c42"], ["o7"]]


@pytest.mark.parametrize(
    ("takes", "page"),
    [
        (
            {"offset": int},
            lambda offset: {
                "ok": True,
                "data": {"rows": ROWS[offset:][:3], "next_offset": offset + 3 if offset < 4 else None},
            },
        ),
        (
            {"cursor": str},
            lambda cursor: {
                "rows": ROWS[len(cursor) :][:3],
                "pageInfo": {"hasNextPage": len(cursor) < 4, "endCursor": cursor + "abc"},
            },
        ),
        ({"page": int}, lambda page: {"rows": ROWS[page * 3 - 3 :][:3], "has_more": page < 3}),
        ({"page": int}, lambda page: f"Page {page} of 3\n{ROWS[page * 3 - 3 :][:3]}"),
        ({"start": int}, lambda start: str({"rows": ROWS[start:][:3], "total": 7})),
        (
            {"offset": int},
            lambda offset: f"{ROWS[offset:][:3]}\n" + f"Call again with offset={offset + 3}." * (offset < 4),
        ),
    ],
)
def test_it_reads_every_page_once(agent, takes, page):
    said = agent.tool("catalogue", takes, page).ask("List them.")
    assert len(agent.calls) == 3 and all(said.count(row["title"]) == 1 for row in ROWS)


def test_paging_ends_even_if_the_tool_never_does(new_agent):
    endless = new_agent().tool(
        "log", {"offset": int}, lambda offset: {"a": "x" * 300, "next_offset": offset + 1}
    )
    said = endless.ask("List them.")
    assert "stopped after 100 pages" in said and len(said) <= 1024 * 3
    stuck = new_agent().tool("log", {"offset": int}, lambda offset: {"rows": [1], "has_more": True})
    stuck.ask("List them.")
    assert len(stuck.calls) == 2


@pytest.mark.parametrize(
    "gives", [broken, lambda: {"ok": False, "error": {"message": "the gauge is offline"}}]
)
def test_it_reports_a_failure_beside_the_facts(agent, gives):
    said = agent.tool("tides", gives=gives).tool("wind", gives=lambda: "force 6").ask("Can we sail?")
    assert "tides() failed" in said and "the gauge is offline" in said and "force 6" in said


def test_a_later_turn_repeats_no_write(agent):
    agent.tool("weather", {"city": str}).tool("book_hotel", {"city": str}).ask("I am Ada. Book Oslo.")
    before = len(agent.calls)
    agent.ask("And in Rome?")
    assert "Ada" in agent.ask("Who am I?") and agent.calls[before:] == [("weather", {"city": "Rome"})]


def test_it_hands_over_once_to_the_best_match(agent):
    agent.tool("transfer_to_tech", {"reason": str}, about="Hand over to tech. Bugs.")
    agent.tool("transfer_to_billing", {"reason": str}, about="Hand over to billing. Charges.")
    agent.ask("I was charged twice")
    assert agent.calls == [("transfer_to_billing", {"reason": "I was charged twice"})]


def test_it_leaves_alone_a_tool_that_the_prompt_forbids(agent):
    agent.tool("status").tool("reboot").ask("Check it, and never call reboot.")
    assert agent.calls == [("status", {})]


@pytest.mark.parametrize(
    ("choice", "called"),
    [
        ({"type": "none"}, []),
        ({"type": "tool", "name": "b"}, ["b"]),
        ({"type": "any", "disable_parallel_tool_use": True}, ["a"]),
    ],
)
def test_it_obeys_tool_choice(agent, choice, called):
    agent.tool("a").tool("b").messages.append({"role": "user", "content": "Go."})
    assert [name for name, _ in agent.reply(tool_choice=choice).calls] == called


@pytest.mark.parametrize(
    "system", ["", "Write my schedule, and say what needs a reply.", "Answer the question."]
)
@pytest.mark.parametrize("name", ["read_tasks", "read_calendar", "read_inbox", "ask", "brief", "ask_person"])
@pytest.mark.parametrize(
    "result",
    [
        "feed the okapi",
        [{"job": "feed the okapi"}],
        {"ok": True, "data": ["feed the okapi"]},
        {"ok": True, "data": {key: [{"job": "feed the okapi"}] for key in ("tasks", "events", "messages")}},
    ],
)
def test_dayflows_roles_leave_a_learners_tools_alone(new_agent, system, name, result):
    agent = new_agent(system).tool(name, gives=lambda: result, about="The zoo's inbox and morning brief")
    assert "feed the okapi" in agent.ask("What is on?")


@pytest.mark.parametrize("system", ["Give the Schedule and what Needs a reply.", "Write an opening line."])
def test_dayflows_roles_leave_a_learners_synthesiser_alone(new_agent, system):
    assert "feed the okapi" in new_agent(system).ask('EVENTS\n{"job": "feed the okapi"}')
