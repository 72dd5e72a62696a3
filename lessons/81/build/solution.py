"""Supper, part 1: the loop that turns a model into an agent."""

import json
import sys
from typing import Any

import anthropic
from supper import kitchen

MODEL = "claude-sonnet-5-5"
MAX_TOKENS = 2_000
MAX_TURNS = 8
SYSTEM = "You help a household decide what to cook. Look before you answer, and use up what will not keep."
TOOLS: list[anthropic.types.ToolParam] = [
    {
        "name": "read_fridge",
        "description": "What is in the fridge, and how long it will keep.",
        "input_schema": {"type": "object", "properties": {}},
    },
    {
        "name": "find_recipes",
        "description": "The recipes that use an ingredient.",
        "input_schema": {
            "type": "object",
            "properties": {"ingredient": {"type": "string"}},
            "required": ["ingredient"],
        },
    },
]


def run_tool(name: str, args: dict[str, Any]) -> str:
    """One tool's result. Like any ordinary code, it may raise."""
    if name == "read_fridge":
        return json.dumps(kitchen.fridge())
    if name == "find_recipes":
        return json.dumps([recipe for recipe in kitchen.recipes() if args["ingredient"] in recipe["grams"]])
    raise LookupError(f"There is no tool called {name}.")


def ask(question: str) -> str:
    """Put the question to MODEL, with SYSTEM and TOOLS, and return the text of its answer.

    - Each call of ask() is a new conversation. Each request holds all of that conversation so far.
    - A reply may call several tools. Run each with run_tool(), send the results back, and ask again.
    - If a tool raises, carry on. Its result is the exception's message, with `is_error` set.
    - The answer is the first reply that calls no tool.
    - Make at most MAX_TURNS requests. If none of them gives an answer, raise RuntimeError.
    """
    # <yours>
    client = anthropic.Anthropic()
    messages: list[anthropic.types.MessageParam] = [{"role": "user", "content": question}]
    for _ in range(MAX_TURNS):
        reply = client.messages.create(
            model=MODEL, max_tokens=MAX_TOKENS, system=SYSTEM, tools=TOOLS, messages=messages
        )
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return "".join(block.text for block in reply.content if block.type == "text")

        results: list[anthropic.types.ToolResultBlockParam] = []
        for call in calls:
            try:
                text, failed = run_tool(call.name, call.input), False
            except Exception as error:
                text, failed = str(error), True
            results.append(
                {"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": failed}
            )
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
    raise RuntimeError(f"There was no answer after {MAX_TURNS} turns.")
    # </yours>


if __name__ == "__main__":
    print(ask(" ".join(sys.argv[1:]) or 'What can I cook tonight with "leeks"?'))
