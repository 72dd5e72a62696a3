"""Which tools to call next: those that read, then those that write, then one that hands over."""

import re

from dayflow.offline.general import output, paging, planning, words
from dayflow.offline.general.turn import Turn
from dayflow.offline.request import Json, short_name

ToolCall = tuple[str, Json]

WRITES = re.compile(
    r"add|append|apply|approve|archive|assign|book|buy|cancel|charge|close|create|delete|draft|drop|edit|insert"
    r"|issue|mark|move|notify|order|pay|place|post|publish|record|refund|remember|remove|reply|reserve|restart"
    r"|save|schedule|send|set|store|submit|transfer|update|write"
)
HANDS_OVER = re.compile(r"(?:transfer|route|escalate)_to(?:_\w+)?|hand_?(?:off|over)(?:_\w+)?")
ANSWERS = re.compile(r"structured_output|(?:final|submit|give)_(?:answer|report|result)|finish|done")
BUILT_IN_AGENTS = ("claude", "claude-code-guide", "Explore", "general-purpose", "Plan", "statusline-setup")


def next_calls(turn: Turn) -> tuple[ToolCall, ...]:
    tools = [t for name, t in turn.offered.items() if _is_the_authors(name, turn) and not _forbidden(t, turn)]
    wanted = _wanted_again(tools, turn) if len(turn.all_results) > len(turn.results) else tools
    waiting = [tool for tool in wanted if not turn.results_of(tool["name"])]
    handoffs = [tool for tool in tools if HANDS_OVER.fullmatch(_key(tool))]
    answers = [tool for tool in tools if ANSWERS.fullmatch(_key(tool))]
    theirs = " ".join(_subagents(turn).values()).replace(",", " ").split()
    work = [tool for tool in waiting if tool not in handoffs + answers and tool["name"] not in theirs]
    return tuple(
        _load(turn)
        or _pages(tools, turn)
        or _first_calls([tool for tool in work if not _writes(tool)], turn)
        or _delegate(turn)
        or _first_calls(work, turn)
        or _hand_over(handoffs, [tool for tool in tools if tool not in handoffs], turn)
        or [call_to(tool, turn) for tool in answers[:1] if not turn.results_of(tool["name"])]
    )


def call_to(tool: Json, turn: Turn) -> ToolCall:
    """A call that must be made. Its arguments are an answer, unless the tool looks something up."""
    if re.match(r"(?:get|fetch|find|list|look|lookup|read|search|check|query)(?:_|$)", _key(tool)):
        return tool["name"], planning.for_each(tool, turn, once=True)[0]
    return tool["name"], output.filled(tool["input_schema"], turn)


def _key(tool: Json) -> str:
    return words.snake(short_name(tool["name"]))


def _fit(tool: Json, turn: Turn) -> int:
    return words.shared(f"{short_name(tool['name'])} {tool.get('description', '')}", turn.prompt)


def _wanted_again(tools: list[Json], turn: Turn) -> list[Json]:
    """After the first prompt: the tools that this one mentions, or else the reads that it has news for."""
    made = [(result.tool, result.args) for result in turn.all_results if result not in turn.results]
    return [tool for tool in tools if _fit(tool, turn)] or [
        tool
        for tool in tools
        if not _writes(tool) and (tool["name"], planning.for_each(tool, turn, once=True)[0]) not in made
    ]


def _writes(tool: Json) -> bool:
    return bool(WRITES.fullmatch(_key(tool).partition("_")[0]))


def _is_the_authors(name: str, turn: Turn) -> bool:
    """In the harness, only MCP tools are. Made-up arguments must never reach Bash or Write."""
    if "x-anthropic-billing-header" in turn.request.system or "Claude Agent SDK" in turn.request.system[:200]:
        return name.startswith("mcp__")
    return name.lower() not in ("bash", "shell", "write", "edit", "structuredoutput")


def _forbidden(tool: Json, turn: Turn) -> bool:
    name = re.escape(short_name(tool["name"]))
    never = rf"(?i)\b(?:never|not|don['’]t) (?:call|use) (?:the )?`?(?:mcp__\w+__)?{name}\b"
    return bool(re.search(never, f"{turn.system}\n{turn.prompt}"))


def _load(turn: Turn) -> list[ToolCall]:
    """With the built-in tools left on, the harness gives only the names of MCP tools, until asked."""
    names = [name for name in re.findall(r"(?m)^mcp__\S+$", turn.asides) if name not in turn.offered]
    if names and "ToolSearch" in turn.offered and not turn.results_of("ToolSearch"):
        return [("ToolSearch", {"query": f"select:{','.join(names)}", "max_results": len(names)})]
    return []


def _pages(tools: list[Json], turn: Turn) -> list[ToolCall]:
    return [
        (tool["name"], args)
        for tool in tools
        if len(results := turn.results_of(tool["name"])) < paging.MOST_PAGES
        for args in paging.unread(tool, results)
    ]


def _first_calls(tools: list[Json], turn: Turn) -> list[ToolCall]:
    """A tool that lacks a value waits for the others, whose results may hold it."""
    calls = []
    for tool in [tool for tool in tools if planning.is_ready(tool, turn)] or tools[:1]:
        once = _writes(tool) and not re.search(r"(?i)\b(?:each|every|all)\b", f"{turn.system} {turn.prompt}")
        calls += [(tool["name"], args) for args in planning.for_each(tool, turn, once)]
    return calls


def _subagents(turn: Turn) -> dict[str, str]:
    """Those that the author defined, each with the names of its tools."""
    if "Agent" not in turn.offered or "cc_is_subagent" in turn.request.system:
        return {}
    listing = "".join(re.findall(r"(?s)Available agent types[^\n]*\n(.*\(Tools: .*?\))", turn.asides))
    listed = re.findall(r"(?ms)^- ([\w-]+): .*?\(Tools: (.*?)\)", listing)
    return {name: tools for name, tools in listed if name not in BUILT_IN_AGENTS}


def _delegate(turn: Turn) -> list[ToolCall]:
    """Give the prompt to each subagent, and wait for its report."""
    calls = []
    for name in () if turn.results_of("Agent") else _subagents(turn):
        args: Json = {"subagent_type": name, "description": f"Ask {name}", "prompt": turn.prompt}
        if turn.request.takes("Agent", "run_in_background"):
            args["run_in_background"] = False
        calls.append(("Agent", args))
    return calls


def _hand_over(handoffs: list[Json], own: list[Json], turn: Turn) -> list[ToolCall]:
    """Once in a turn, to the best match for the prompt, unless the agent's own tools match it as well."""

    def fit(tool: Json) -> int:
        return _fit(tool, turn)

    best = max(handoffs, key=fit, default=None)
    if not best or any(HANDS_OVER.fullmatch(_key({"name": result.tool})) for result in turn.results):
        return []
    if max(map(fit, own), default=0) >= max(fit(best), 1):
        return []
    return [(best["name"], planning.for_each(best, turn, once=True)[0])]
