"""Replies are gathered first and priced afterwards. The pipeline shares one transcript."""

from anthropic import Anthropic
from skeleton import DELEGATE, PRICES, Bill

CLIENT = Anthropic()


def speak(role, turns, **more):
    turns = [{"role": ("user", "assistant")[n % 2], "content": turn} for n, turn in enumerate(turns)]
    return CLIENT.messages.create(
        model=role.model, system=role.system, max_tokens=700, messages=turns, **more
    )


def priced(replies):
    used = [(each.usage.input_tokens, each.usage.output_tokens, *PRICES[each.model]) for each in replies]
    tokens_in, tokens_out = sum(row[0] for row in used), sum(row[1] for row in used)
    dollars = sum(a * c + b * d for a, b, c, d in used) / 1_000_000
    return Bill(replies[-1].content[0].text, len(replies), tokens_in, tokens_out, dollars)


def pipeline(task, roles):
    replies, turns = [], [task]
    for role in roles:
        replies.append(speak(role, turns))
        turns += [replies[-1].content[0].text, "Your turn."]
    return priced(replies)


def replies_to(turns, role, *others):
    yield (reply := speak(role, turns, **({"tools": [DELEGATE]} if others else {})))
    if (call := reply.content[-1]).type == "tool_use":
        yield from (below := list(replies_to([call.input["brief"]], *others)))
        result = {"type": "tool_result", "tool_use_id": call.id, "content": below[-1].content[0].text}
        yield from replies_to([*turns, reply.content, [result]], role, *others)


def as_tool(task, roles):
    return priced(list(replies_to([task], *roles)))
