"""An agent's tools: some from the registry, some of its own, and no others."""

import inspect
from collections.abc import Callable
from typing import Any

from anthropic.types import ToolUseBlock
from pydantic import create_model

from dayflow import loop
from dayflow.errors import ToolError, UsageError
from dayflow.run import Run
from dayflow.sources.views import as_sent
from dayflow.teams.agents import Agent
from dayflow.tools import REGISTRY, Arguments, Envelope, Tool, failure, parse_arguments, select


def function_tool(function: Callable[..., Any]) -> Tool:
    """A read tool from a plain or async function. The model reads its name, docstring and annotations."""
    fields: dict[str, Any] = {
        name: (Any if p.annotation is p.empty else p.annotation, ... if p.default is p.empty else p.default)
        for name, p in inspect.signature(function, eval_str=True).parameters.items()
    }
    arguments = create_model(function.__name__, __base__=Arguments, **fields)
    description = inspect.getdoc(function) or ""
    return Tool(function.__name__, "read", description, arguments, lambda _, args: function(**dict(args)))


def tools_of(agent: Agent) -> dict[str, Tool]:
    registered = {tool.name: tool for tool in select()}
    tools = {}
    for each in agent.tools:
        tool = registered.get(each) if isinstance(each, str) else each
        if not isinstance(tool, Tool):
            raise UsageError(
                f"{agent.name} cannot have the tool {each!r}. "
                f"Name one of {', '.join(registered)}, or wrap a function in function_tool()."
            )
        if tool.kind == "write" and registered.get(tool.name) is not tool:
            raise UsageError(f"The write gate cannot see {tool.name}. Register it with @dayflow.tools.tool.")
        tools[tool.name] = tool
    return tools


async def use(run: Run, tools: dict[str, Tool], call: ToolUseBlock) -> Envelope:
    """Like dispatch(), this never raises."""
    tool = tools.get(call.name)
    if tool is None:  # a model can name any tool, such as one that it saw the last agent use
        return failure("unknown_tool", f"You have no tool {call.name!r}.")
    if REGISTRY.get(tool.name) is tool:
        return await loop.execute(call)  # through the write gate
    try:
        arguments = parse_arguments(tool.name, tool.arguments, call.input)
    except ToolError as error:
        return failure(error.code, str(error))
    try:
        data: Any = tool.handler(run, arguments)
        envelope = {"ok": True, "data": await data if inspect.isawaitable(data) else data}
        as_sent(envelope)  # data that is not JSON is the tool's failure too
    except Exception as error:
        return failure(str(getattr(error, "code", "internal")), f"{tool.name} failed: {error}")
    return envelope
