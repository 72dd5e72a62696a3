import pytest

from dayflow.offline import OfflineModel, Reply
from dayflow.settings import Settings
from dayflow.teams import answer_question, route_by_words
from dayflow.tools import select


@pytest.mark.parametrize(
    ("question", "desk", "said", "unsaid"),
    [
        ("Am I free at 2pm?", "calendar", "Harbour Museum", "You are free"),
        ("Am I free tomorrow at 2pm?", "calendar", "You are free", "busy"),
        ("What's on tomorrow?", "calendar", "Dentist", "Roadmap"),
        ("When is the dentist?", "calendar", "Wednesday 11 March, 12:30", "stand-up"),
        ("Do I have anything tomorrow morning?", "calendar", "stand-up", "Dentist"),
        ("Do any meetings overlap?", "calendar", "Clashes with", "stand-up"),
        ("Summarise my inbox", "inbox", "[m2]", "found nothing"),
        ("What did Tom ask for?", "inbox", "[m3]", "[m1]"),
        ("Which messages need a reply?", "inbox", "[m5]", "[m2]"),
        ("What is overdue?", "tasks", "[t1]", "[t2]"),
        ("What do I have to do today?", "tasks", "[t2]", "[t4]"),
    ],
)
def test_a_question_reaches_the_agent_that_can_answer(as_json, question, desk, said, unsaid):
    result = as_json("ask", question)
    assert result["route"] == [leg["name"] for leg in result["legs"]] == ["triage", desk]
    assert said in result["answer"] and unsaid not in result["answer"]
    assert route_by_words(question) == desk


def test_the_code_router_gives_the_same_answer_for_one_request_fewer(as_json, cli):
    by_model, by_code = (as_json("ask", "What is overdue?", "--router", how) for how in ("model", "code"))
    assert by_code["answer"] == by_model["answer"] and by_code["route"] == ["tasks"]
    assert [sum(leg["turns"] for leg in each["legs"]) for each in (by_model, by_code)] == [3, 2]
    assert by_code["cost_usd"] < by_model["cost_usd"]
    assert "saved the triage" in cli("ask", "What is overdue?", "--router", "code").stdout


def test_a_wrong_first_choice_is_corrected_and_a_hopeless_search_ends(as_json):
    found = as_json("ask", "When is the budget due?", "--router", "code")
    assert found["route"][0] == "tasks" and "2026-03-12" in found["answer"]
    assert "found nothing" in as_json("ask", "Where is the zebra?")["answer"]


def test_a_failure_exits_1_with_the_bill(as_json, cli):
    result = as_json("ask", "What is overdue?", "--fault", "400:read_tasks", code=1)
    assert not result["answer"] and "tasks agent failed" in result["error"] and result["cost_usd"] > 0
    assert cli("ask", " ").exit_code == cli("ask", "x" * 10_001).exit_code == 2


def test_a_missing_source_is_said_and_not_guessed(as_json, json_file):
    assert "not_set_up" in as_json("ask", "Am I free at 2pm?", "--inbox", json_file([]))["answer"]


async def test_no_write_is_offered_or_possible(home):
    def decide(request):
        return Reply("No.") if request.calls else Reply(calls=(("add_task", {"title": "x"}),))

    with OfflineModel() as model:
        await answer_question(Settings(), "Where is the zebra?", model=model)
        offered = {name for each in model.exchanges for name in each.request.tools}
        model.decide = decide
        await answer_question(Settings(), "Add a task", router=lambda _: "tasks", model=model)
    assert "read_inbox" in offered and not offered & {tool.name for tool in select(("write",))}
    assert model.exchanges[-1].request.calls[0].envelope["error"]["code"] == "unknown_tool"
