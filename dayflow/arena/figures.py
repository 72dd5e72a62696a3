"""What can be read from a trial's requests, beyond calls and tokens."""

from collections import Counter

from dayflow.arena import chat, script
from dayflow.arena.endpoint import prompt_tokens
from dayflow.arena.trials import Result
from dayflow.arena.work import MODEL
from dayflow.offline import Exchange
from dayflow.offline.meter import block_text
from dayflow.offline.request import text_of
from dayflow.run.legs import price


def dollars(result: Result) -> tuple[float, float]:
    """With prompt caching off, and on. The requests are the same: only the price of a token differs."""

    def uncached(exchange: Exchange) -> float:
        usage = {"input_tokens": prompt_tokens(exchange.request.body)}
        return price(MODEL, usage | {"output_tokens": exchange.usage["output_tokens"]}) or 0.0

    return result.per_item(uncached), result.per_item(lambda exchange: price(MODEL, exchange.usage) or 0.0)


def prompt_in(protocol: str, ours: Result) -> float:
    """Our prompt tokens, had we spoken `protocol`. The two spell a tool differently."""

    def as_chat(exchange: Exchange) -> float:
        body = exchange.request.body
        return prompt_tokens(body | {"tools": [chat.as_function(tool) for tool in body.get("tools") or []]})

    return ours.per_item(as_chat) if protocol == "chat" else ours.prompt_tokens


def standing_text(result: Result) -> dict[str, float]:
    """The size of what goes with every request, whatever is said: the system prompt and the tools."""
    sizes: Counter[str] = Counter()
    for exchange in result.exchanges:
        body = exchange.request.body
        asides = [turn for turn in body["messages"] if turn["role"] == "system"]  # the harness adds these
        tools = [tool for tool in body.get("tools") or [] if not tool.get("defer_loading")]
        sizes.update(
            system_tokens=prompt_tokens(body | {"tools": [], "messages": asides}),
            tool_tokens=prompt_tokens(body | {"system": [], "messages": []}),
            system_characters=len(exchange.request.system) + sum(len(text_of(t["content"])) for t in asides),
            tool_characters=sum(len(block_text(tool)) for tool in tools),
        )
    return {name: size / len(result.exchanges) for name, size in sizes.items()}


def copies(result: Result) -> float:
    """How many times the findings were in a prompt."""
    return result.per_item(lambda e: len(script.FINDINGS.findall(script.conversation(e.request))))
