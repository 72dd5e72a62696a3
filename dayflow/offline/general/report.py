"""The answer in words: what the tools said or, with no tools, what the prompt did."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from dayflow.offline.general import paging, records, words
from dayflow.offline.general.results import Result
from dayflow.offline.general.turn import Turn
from dayflow.offline.meter import CHARS_PER_TOKEN
from dayflow.offline.request import short_name

NOTICE = "[Offline stand-in: rules wrote this, not a model.]"
GIVEN = "From the text that I was given:"
LONGEST = 30_000  # characters, so that a subagent's report is not itself cut
SHORTEST_LINE = 120


def written(turn: Turn) -> str:
    lines = [line for result in turn.results for line in told(result)] + unfinished(turn)
    if not lines or len(turn.prompts) > 1:
        lines += [
            GIVEN,
            *(f"- {line.removeprefix('- ')}" for line in given(turn)),
        ]
    return "\n".join([NOTICE, *shortened(lines, room(turn) - len(NOTICE), turn.prompt)])


def room(turn: Turn) -> int:
    return min(LONGEST, int(turn.request.body["max_tokens"]) * CHARS_PER_TOKEN)


def told(result: Result) -> list[str]:
    lines = [line for piece in opened(result.pieces) for line in records.as_lines(piece)]
    if result.cut:
        seen = (
            f"I saw only a preview: {' '.join(result.text.split())[:200]}…"
            if result.text
            else "I saw none of it."
        )
        return [f"{label(result)} gave too large a result. {seen}"]
    if result.failed:
        return [f"{label(result)} failed: {' '.join(lines) or 'it gave no reason'}"]
    if len(lines) > 1:
        return [f"{label(result)}:", *(f"- {line.removeprefix('- ')}" for line in lines)]
    return [f"{label(result)}: {lines[0] if lines else 'no text'}"]


def label(result: Result) -> str:
    if result.tool == "Agent":
        return str(result.args.get("subagent_type", "Agent"))
    shown = {key: json.dumps(value, ensure_ascii=False) for key, value in result.args.items()}
    args = ", ".join(f"{key}={text if len(text) <= 40 else '…'}" for key, text in shown.items())
    return f"{short_name(result.tool)}({args})"


def unfinished(turn: Turn) -> list[str]:
    return [
        f"I stopped after {len(results)} pages of {short_name(name)}, and there are more."
        for name, tool in turn.offered.items()
        if len(results := turn.results_of(name)) >= paging.MOST_PAGES and paging.unread(tool, results)
    ]


def given(turn: Turn) -> list[str]:
    """What earlier turns found, what the system prompt states, and what the user said, less questions."""
    earlier = [line for result in turn.all_results if result not in turn.results for line in told(result)]
    prompts = turn.prompts[:-1] if turn.results else turn.prompts
    said = opened(records.pieces("\n".join(prompts)))
    lines = [line for piece in [*stated(turn), *said] for line in records.as_lines(piece)]
    return earlier + [line for line in lines if not _only_asks(line)] or turn.prompt.splitlines()


def _only_asks(line: str) -> bool:
    return line.endswith("?") and not re.search(r"^- |[.:!] ", line)


def stated(turn: Turn) -> list[Any]:
    """The system prompt's data, and those of its statements that bear on the prompt."""
    found: list[Any] = []
    for piece in opened(records.pieces(turn.system)):
        if not isinstance(piece, str):
            found.append(piece)
        elif line := " ".join(each for each in words.sentences(piece) if not words.instructs(each)):
            found += [line] if words.shared(line, turn.prompt) or re.search(r": |^- |\d", line) else []
    return found


def opened(pieces: Iterable[Any]) -> Iterator[Any]:
    """The same pieces, with any other agent's answer among them as plain lines, and not signed twice."""
    for piece in pieces:
        if isinstance(piece, str):
            yield from records.pieces(piece.replace(NOTICE, "").replace(GIVEN, ""))
        elif NOTICE not in records.as_text(piece):
            yield piece
        elif isinstance(piece, list):
            yield from opened(piece)
        else:
            for key, value in piece.items():
                signed = NOTICE in (text := records.as_text(value))
                yield from opened([f"{key}:", value] if signed else [f"{key}: {text}"])


def shortened(lines: list[str], limit: int, prompt: str) -> list[str]:
    """Cut the longest lines first. Then drop those that share fewest words with the prompt."""

    def size(lines: list[str]) -> int:
        return sum(len(line) + 1 for line in lines)

    width = limit
    while size(lines) > limit and width > SHORTEST_LINE:
        width = max(width * 3 // 4, SHORTEST_LINE)
        lines = [line if len(line) <= width else line[: width - 1] + "…" for line in lines]
    if size(lines) <= limit:
        return lines
    kept, left = [], limit - 50
    for n in sorted(
        range(len(lines)), key=lambda n: (-words.shared(lines[n], prompt), min(n, len(lines) - n))
    ):
        if (left := left - len(lines[n]) - 1) >= 0:
            kept.append(n)
    return [*(lines[n] for n in sorted(kept)), f"I left out {len(lines) - len(kept)} lines for lack of room."]
