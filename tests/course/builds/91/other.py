"""One function for each agent's turn, and a note that says who passed the question on."""

import json

from anthropic import Anthropic
from skeleton import MAX_REQUESTS, MODEL, Result
from supper.tools import describe, dispatch

NOTHING = {"type": "object", "properties": {}}


def take_over(agent, opening, tickets):
    offer = [{"name": "transfer_to_" + name, "input_schema": NOTHING} for name in agent.handoffs]
    history = [{"role": "user", "content": opening}]
    for _ in tickets:
        reply = Anthropic().messages.create(
            model=MODEL,
            max_tokens=900,
            system=f"You are {agent.name}. {agent.system}",
            tools=[*offer, *map(describe, agent.tools)],
            messages=history,
        )
        if reply.stop_reason == "end_turn":
            return None, reply.content[-1].text
        history += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": []}]
        for use in (block for block in reply.content if block.type == "tool_use"):
            if use.name[12:] in agent.handoffs:
                return use.name[12:], None
            got = (
                {"content": json.dumps(dispatch(use.name, use.input))}
                if use.name in agent.tools
                else {"content": "No.", "is_error": True}
            )
            history[-1]["content"].append(got | {"type": "tool_result", "tool_use_id": use.id})
    raise RuntimeError("Going round in circles.")


def run_team(question, team):
    tickets, route, name = iter(range(MAX_REQUESTS)), [], team[0].name
    while name:
        [agent] = [each for each in team if each.name == name]
        name, answer = take_over(agent, f"Passed on by {route}: {question}", tickets)
        route.append(agent.name)
    return Result(answer, route)
