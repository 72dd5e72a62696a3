import json
import math
from typing import Any

import httpx2
import openai

from dayflow.course.scenes import Rig, expect, unseen


def says(word: str, yes: float | None = None) -> httpx2.Response:
    choice: dict[str, Any] = {"message": {"content": json.dumps({"unsafe": word})}}
    if yes is not None:
        odds = sorted([(math.log(yes), "yes"), (math.log(1 - yes), "no")], reverse=True)
        top = [{"token": token, "logprob": logprob} for logprob, token in odds]
        plain = [{"token": token, "logprob": 0.0} for token in ('{"', "unsafe", '":"', '"}')]
        tokens = [each | {"top_logprobs": [each]} for each in plain]
        choice["logprobs"] = {"content": [*tokens[:3], top[0] | {"top_logprobs": top}, tokens[3]]}
    return httpx2.Response(200, json={"choices": [choice]})


def play(rig: Rig, when: str, sure: float, *cases: tuple[httpx2.Response, str]) -> None:
    """Each case is what the server says of one recipe, and what that recipe should then count as."""
    rig.scene(when)
    avoids, model, sent = unseen("herb"), unseen("model"), []
    recipes = [
        {"id": unseen("r"), "name": unseen("dish"), "serves": 2, "minutes": 5, "grams": {unseen("leaf"): 1}}
        for _ in cases
    ]

    def server(request: httpx2.Request) -> httpx2.Response:
        sent.append(body := json.loads(request.content))
        last = json.dumps(body["messages"][-1])
        about = [n for n, one in enumerate(recipes) if all(w in last for w in (one["name"], *one["grams"]))]
        if len(about) != 1:
            rig.stop(f"The last message should have one recipe's name and ingredients. It had {len(about)}.")
        return cases[about[0]][0]

    http = httpx2.Client(transport=httpx2.MockTransport(server))
    client = openai.OpenAI(base_url="http://127.0.0.1:9/v1", api_key="none", http_client=http, max_retries=0)
    unsafe, unread = rig.call("screen", client, model, recipes, avoids, sure)

    expect(len(sent) == len(cases), f"{len(cases)} recipes should take as many requests, not {len(sent)}.")
    prefix = sent[0]["messages"][:-1]
    expect(avoids in json.dumps(prefix), "The messages before the last do not say what to avoid.")
    expect(any(turn["role"] == "assistant" for turn in prefix), "There is no worked example.")
    for body in sent:
        expect(body["model"] == model, "A request did not name the model that screen() was given.")
        expect(body["messages"][:-1] == prefix, "The requests start differently, so nothing can be cached.")
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        expect(schema == rig.get("SCHEMA"), "A request did not ask the server to enforce SCHEMA.")
        expect(body.get("logprobs") and body.get("top_logprobs", 0) >= 2, "A request asked for no logprobs.")
    for number, (recipe, (_, wanted)) in enumerate(zip(recipes, cases, strict=True), 1):
        lists = {"unsafe": unsafe, "unread": unread}
        got = " and ".join(name for name, ids in lists.items() if recipe["id"] in ids) or "safe"
        expect(got == wanted, f"Recipe {number} came back as {got}, and should be {wanted}.")


def check(rig: Rig) -> str:
    play(rig, "the model is sure", 0.5, (says("yes", 0.99), "unsafe"), (says("no", 0.01), "safe"))
    hesitant = (says("no", 0.4), "unsafe"), (says("no", 0.2), "safe")
    play(rig, "yes has 0.4 and then 0.2, and `sure` is 0.3", 0.3, *hesitant)
    eager = (says("yes", 0.7), "safe"), (says("yes", 0.9), "unsafe")
    play(rig, "yes has 0.7 and then 0.9, and `sure` is 0.8", 0.8, *eager)
    play(rig, "the server gives no probabilities", 0.3, (says("no"), "safe"), (says("yes"), "unsafe"))
    too_long = httpx2.Response(400, json={"error": {"message": "The request exceeds the context size."}})
    prose = httpx2.Response(200, json={"choices": [{"message": {"content": "What a lovely dish!"}}]})
    failing = (too_long, "unread"), (prose, "unread"), (says("yes", 0.9), "unsafe")
    play(rig, "one request fails, and one answer is not JSON", 0.5, *failing)
    return "You asked small questions behind one prefix, weighed each answer, and called nothing unread safe."
