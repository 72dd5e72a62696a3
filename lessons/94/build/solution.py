"""Supper, part 14: a small model on your own machine says which recipes a guest cannot eat."""

import json
import math
import os
from typing import Any

import httpx2
import openai
from supper import kitchen

SCHEMA = {"type": "object", "properties": {"unsafe": {"enum": ["yes", "no"]}}, "required": ["unsafe"]}


def screen(
    client: openai.OpenAI, model: str, recipes: kitchen.Rows, avoids: str, sure: float
) -> tuple[list[str], list[str]]:
    """Return the ids of the recipes that are unsafe for someone who avoids `avoids`, and those left unread.

    - Make one request for each recipe, with `client.chat.completions.create`. Its last message has that
      recipe's name and ingredients.
    - The messages before the last are the same in every request, so that the server can cache them. They
      say what to avoid, and hold at least one worked example: a user's turn and an assistant's.
    - Have the server enforce SCHEMA, and ask it for `logprobs` and at least two `top_logprobs`.
    - A recipe is unsafe if the probability of "yes" is at least `sure`, whichever word the model wrote.
      A missed allergen is worse than a false alarm, so a caller may well pass a low `sure`.
    - If the server gives no probabilities, take the model at its word.
    - If a request fails, or its answer is not JSON, that recipe is unread. Go on with the others.
    """
    # <yours>
    prefix: list[Any] = [
        {
            "role": "system",
            "content": f"A guest avoids {avoids}. Say whether each recipe is unsafe for them.",
        },
        {"role": "user", "content": f"Chef's special: rice, {avoids}"},
        {"role": "assistant", "content": '{"unsafe":"yes"}'},
        {"role": "user", "content": "Iced water: water, ice"},
        {"role": "assistant", "content": '{"unsafe":"no"}'},
    ]
    unsafe, unread = [], []
    for recipe in recipes:
        question = {"role": "user", "content": f"{recipe['name']}: {', '.join(recipe['grams'])}"}
        try:
            choice = client.chat.completions.create(
                model=model,
                messages=[*prefix, question],
                response_format={"type": "json_schema", "json_schema": {"name": "verdict", "schema": SCHEMA}},
                temperature=0,
                logprobs=True,
                top_logprobs=5,
            ).choices[0]
            flagged = json.loads(choice.message.content or "")["unsafe"] == "yes"
        except (openai.APIError, ValueError):
            unread.append(recipe["id"])
            continue
        for token in (choice.logprobs and choice.logprobs.content) or []:
            if token.token in ("yes", "no"):
                chance = sum(math.exp(each.logprob) for each in token.top_logprobs if each.token == "yes")
                flagged = chance >= sure
        if flagged:
            unsafe.append(recipe["id"])
    return unsafe, unread
    # </yours>


def stand_in(request: httpx2.Request) -> httpx2.Response:
    """For a machine with no model. It looks for the letters "nut", and knows nothing about food."""
    word = "yes" if "nut" in json.loads(request.content)["messages"][-1]["content"] else "no"
    return httpx2.Response(200, json={"choices": [{"message": {"content": json.dumps({"unsafe": word})}}]})


if __name__ == "__main__":
    if url := os.environ.get("DAYFLOW_LOCAL_URL"):
        client = openai.OpenAI(base_url=f"{url}/v1", api_key="none")
        model = os.environ.get("DAYFLOW_MODEL") or client.models.list().data[0].id
    else:
        print("A stand-in answers. For a real model, set DAYFLOW_LOCAL_URL to your server's address.")
        http = httpx2.Client(transport=httpx2.MockTransport(stand_in))
        client, model = openai.OpenAI(api_key="none", http_client=http), "stand-in"
    print("Unsafe: {}. Unread: {}.".format(*screen(client, model, kitchen.recipes(), "nuts", sure=0.3)))
