"""Supper, part 13: the same work in two structures, and the bill for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import anthropic

MAX_TOKENS = 2_000
MAX_TURNS = 4  # for one role, on one brief
# Dollars for a million tokens in, and out. Leave caching off, so that these two are the whole price.
PRICES = {"claude-sonnet-5-5": (2.00, 10.00), "claude-haiku-5-5": (0.10, 0.50)}
DELEGATE = {
    "name": "delegate",
    "description": "Hand the rest of the work to a colleague, who knows only what the brief says.",
    "input_schema": {"type": "object", "properties": {"brief": {"type": "string"}}, "required": ["brief"]},
}


@dataclass(frozen=True)
class Role:
    system: str
    model: str


@dataclass
class Bill:
    """It covers every request that the work took, whoever made it."""

    answer: str = ""
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0.0


# <yours>
def send(bill: Bill, role: Role, messages: list[Any], tools: list[Any]) -> anthropic.types.Message:
    """The only place that makes a request, so none goes uncounted."""
    reply = anthropic.Anthropic().messages.create(
        model=role.model, max_tokens=MAX_TOKENS, system=role.system, tools=tools, messages=messages
    )
    price_in, price_out = PRICES[role.model]
    bill.requests += 1
    bill.input_tokens += reply.usage.input_tokens
    bill.output_tokens += reply.usage.output_tokens
    bill.dollars += (reply.usage.input_tokens * price_in + reply.usage.output_tokens * price_out) / 1e6
    bill.answer = "".join(block.text for block in reply.content if block.type == "text")
    return reply


def work(bill: Bill, brief: str, roles: Sequence[Role]) -> str:
    messages: list[Any] = [{"role": "user", "content": brief}]
    for _ in range(MAX_TURNS):
        reply = send(bill, roles[0], messages, [DELEGATE] if roles[1:] else [])
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return bill.answer
        results = [
            {
                "type": "tool_result",
                "tool_use_id": c.id,
                "content": work(bill, str(c.input["brief"]), roles[1:]),
            }
            for c in calls
        ]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
    raise RuntimeError(f"A role had no answer after {MAX_TURNS} turns.")


# </yours>


def pipeline(task: str, roles: Sequence[Role]) -> Bill:
    """Code fixes the order. Each role speaks once, on its own model, with its own system prompt and no tools.

    It is sent the task and what the role before it said. The last role's words are the answer.
    """
    # <yours>
    bill = Bill()
    for role in roles:
        send(bill, role, [{"role": "user", "content": f"{task}\n\n{bill.answer}".strip()}], [])
    return bill
    # </yours>


def as_tool(task: str, roles: Sequence[Role]) -> Bill:
    """The first role is sent the task. Each role but the last has one tool, DELEGATE.

    A call to it starts the next role afresh, with only the brief, and that role's last words are the call's
    result. A role may delegate more than once. The first role's last words are the answer.
    """
    # <yours>
    bill = Bill()
    work(bill, task, roles)
    return bill
    # </yours>


if __name__ == "__main__":
    team = [
        Role("Choose a dish that uses what will not keep. Delegate the shopping.", "claude-sonnet-5-5"),
        Role("List what must be bought for the dish. Delegate the menu card.", "claude-haiku-5-5"),
        Role("Write a menu card of three lines.", "claude-haiku-5-5"),
    ]
    print("structure  requests     in    out   dollars")
    for structure in (pipeline, as_tool):
        bill = structure("Three guests come at seven. The leeks and the spinach will not keep.", team)
        counts = f"{bill.requests:8}  {bill.input_tokens:5}  {bill.output_tokens:5}"
        print(f"{structure.__name__:9}  {counts}  ${bill.dollars:.5f}")
