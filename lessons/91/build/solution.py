"""Supper, part 11: one agent decides who should go on, and leaves."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import anthropic
from supper.tools import describe, dispatch

MODEL = "claude-haiku-5-5"
MAX_TOKENS = 2_000
MAX_REQUESTS = 8  # for the whole team


@dataclass(frozen=True)
class Agent:
    name: str
    system: str
    tools: Sequence[str] = ()  # names for describe() and dispatch()
    handoffs: Sequence[str] = ()  # the names of the agents that it may hand over to


@dataclass(frozen=True)
class Result:
    answer: str
    route: list[str]  # the name of each agent that had the question, in order


def run_team(question: str, team: Sequence[Agent]) -> Result:
    """Give the question to the team's first agent, and follow it until an agent answers.

    - An agent has its own system prompt and tools. For each of its handoffs it also has a tool with no
      arguments, called transfer_to_NAME.
    - If a reply calls such a tool, that agent takes over, and the first such call wins. The new agent is
      sent the question, and no tool result from before it took over.
    - Otherwise each call's result is dispatch()'s envelope as JSON. A call to anything that this agent was
      not offered is not carried out: its result has `is_error` set.
    - The first reply with no call in it is the answer. Nobody is paid to repeat it.
    - Make at most MAX_REQUESTS requests. If none of them gives an answer, raise RuntimeError.
    """
    # <yours>
    client = anthropic.Anthropic()
    agents = {agent.name: agent for agent in team}
    opening: list[Any] = [{"role": "user", "content": question}]
    route, messages = [team[0].name], opening
    for _ in range(MAX_REQUESTS):
        agent = agents[route[-1]]
        transfers = {f"transfer_to_{name}": name for name in agent.handoffs}
        tools: list[Any] = [describe(name) for name in agent.tools]
        tools += [
            {"name": tool, "description": agents[name].system, "input_schema": {"type": "object"}}
            for tool, name in transfers.items()
        ]
        reply = client.messages.create(
            model=MODEL, max_tokens=MAX_TOKENS, system=agent.system, tools=tools, messages=messages
        )
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return Result("".join(block.text for block in reply.content if block.type == "text"), route)
        if targets := [transfers[call.name] for call in calls if call.name in transfers]:
            route, messages = [*route, targets[0]], opening
            continue

        results = []
        for call in calls:
            refusal = {"ok": False, "error": {"code": "unknown_tool", "message": "You have no such tool."}}
            envelope = dispatch(call.name, call.input) if call.name in agent.tools else refusal
            result = {"content": json.dumps(envelope), "is_error": not envelope["ok"]}
            results.append({"type": "tool_result", "tool_use_id": call.id, **result})
        messages = [
            *messages,
            {"role": "assistant", "content": reply.content},
            {"role": "user", "content": results},
        ]
    raise RuntimeError(f"There was no answer after {MAX_REQUESTS} requests: {' → '.join(route)}.")
    # </yours>


if __name__ == "__main__":
    team = [
        Agent("host", "Hand the question to the agent that can answer it.", handoffs=["cook", "shopper"]),
        Agent("cook", "Answers questions about the fridge and recipes.", ["read_fridge", "find_recipes"]),
        Agent("shopper", "Answers questions about the market and its prices.", ["read_market"]),
    ]
    result = run_team(" ".join(sys.argv[1:]) or "What is cheap at the market?", team)
    print(result.answer, " → ".join(result.route), sep="\n\n")
