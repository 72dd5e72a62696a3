"""Estimates tokens, and bills the prompt cache as the request's `cache_control` marks ask."""

import hashlib
import json
import math
import re
import threading
import time
from collections.abc import Iterator

from dayflow.offline.request import Json, blocks, text_of

CHARS_PER_TOKEN = 3
SHORTEST_CACHED = 1024  # tokens
CACHE_SECONDS = 300
LOOKBACK = 20  # how many blocks before a mark may end a cached prefix

# Text from the harness that varies by machine or day counts at a fixed size, so that figures repeat.
FIXED_SIZES = {"# Environment\n": 320, "<total_tokens>": 16, "x-anthropic-billing-header": 24}
VARYING = re.compile(r"(saved to:? |duration_ms: )[^\s<]+")
# The harness lists the subagents on offer inside its own text. They are the caller's, so they count.
AGENT_LIST = re.compile(r"Available agent types.*(?=Today's date)", re.DOTALL)


def tokens(text: str) -> int:
    return math.ceil(len(text) / CHARS_PER_TOKEN)


def block_text(block: Json) -> str:
    match block.get("type"):
        case "text":
            return str(block["text"])
        case "tool_use":
            return str(block["name"]) + _compact(block["input"])
        case "tool_result":
            result = text_of(block.get("content"))
            return result if result.startswith("{") else VARYING.sub(r"\1XXXX", result)
        case _:
            return _compact({key: value for key, value in block.items() if key != "cache_control"})


class Meter:
    def __init__(self) -> None:
        self._expires: dict[bytes, float] = {}  # by the hash of a cached prefix
        self._lock = threading.Lock()

    def prompt_usage(self, body: Json) -> dict[str, int]:
        prefixes: list[tuple[bytes, int]] = []  # the hash and size of the prompt up to each block
        marks: list[int] = []
        digest, total = hashlib.sha256(body["model"].encode()), 0
        for role, block in _prompt(body):
            text = block_text(block)
            fixed = next(
                (start for start in FIXED_SIZES if role == "system" and text.startswith(start)), None
            )
            total += FIXED_SIZES[fixed] + tokens("".join(AGENT_LIST.findall(text))) if fixed else tokens(text)
            digest.update(ascii((role, fixed or text)).encode())
            if block.get("cache_control"):
                marks.append(len(prefixes))
            prefixes.append((digest.digest(), total))
        if body.get("cache_control"):  # at the top level, it marks the last block
            marks.append(len(prefixes) - 1)
        marks = [mark for mark in marks if prefixes[mark][1] >= SHORTEST_CACHED]

        with self._lock:
            now = time.monotonic()
            self._expires = {key: when for key, when in self._expires.items() if when > now}
            within_reach = (
                prefix for mark in marks for prefix in prefixes[max(0, mark - LOOKBACK) : mark + 1]
            )
            read = max((size for key, size in within_reach if key in self._expires), default=0)
            self._expires.update({prefixes[mark][0]: now + CACHE_SECONDS for mark in marks})
        cached = prefixes[marks[-1]][1] if marks else 0
        return {
            "input_tokens": total - cached,
            "cache_creation_input_tokens": cached - read,
            "cache_read_input_tokens": read,
        }


def _prompt(body: Json) -> Iterator[tuple[str, Json]]:
    """Every block, in the order in which the API caches them."""
    yield from (("tool", tool) for tool in body.get("tools") or [] if not tool.get("defer_loading"))
    yield from (("system", block) for block in blocks(body.get("system")))
    for turn in body["messages"]:
        yield from ((turn["role"], block) for block in blocks(turn["content"]))


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
