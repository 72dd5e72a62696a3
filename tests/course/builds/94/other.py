"""A function for one recipe, and the share of yes among the two words."""

import json
from math import exp

from skeleton import SCHEMA


def chance(client, model, recipe, avoids):
    turns = [("user", f"I avoid {avoids}. Is toast unsafe?"), ("assistant", '{"unsafe": "no"}')]
    messages = [{"role": role, "content": text} for role, text in (*turns, ("user", json.dumps(recipe)))]
    shape = {"type": "json_schema", "json_schema": {"name": "x", "strict": True, "schema": SCHEMA}}
    try:
        (choice,) = client.chat.completions.create(
            model=model, messages=messages, response_format=shape, logprobs=True, top_logprobs=2
        ).choices
        word = json.loads(choice.message.content)["unsafe"]
    except Exception:
        return None
    if not choice.logprobs:
        return float(word == "yes")
    (token,) = (each for each in choice.logprobs.content if each.token == word)
    odds = {each.token: exp(each.logprob) for each in token.top_logprobs}
    return odds["yes"] / (odds["yes"] + odds["no"])


def screen(client, model, recipes, avoids, sure):
    chances = {recipe["id"]: chance(client, model, recipe, avoids) for recipe in recipes}
    unread = [id for id, found in chances.items() if found is None]
    return [id for id, found in chances.items() if id not in unread and found >= sure], unread
