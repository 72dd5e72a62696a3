"""The one door to the Agent SDK: `options()` sets a leg up, and `collect()` sees it through."""

import asyncio
import inspect
from collections.abc import Awaitable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    ClaudeSDKError,
    HookCallback,
    HookJSONOutput,
    HookMatcher,
    McpSdkServerConfig,
    SdkMcpTool,
    create_sdk_mcp_server,
)

from dayflow import failures, paths
from dayflow.errors import ToolError
from dayflow.legs import Leg, LegFailed
from dayflow.run import Run, result_text
from dayflow.tally import Tally
from dayflow.tools import Kind, Tool, dispatch, failure, select, validate
from dayflow.views import as_sent

PREFIX = "mcp__dayflow__"  # the harness puts this before the name of each of our tools
STOP_SECONDS = 2


def options(
    run: Run,
    leg: Leg,
    *,
    system: str,
    max_turns: int,
    kinds: tuple[Kind, ...] = (),
    names: Collection[str] | None = None,
    budget: float | None = None,
) -> ClaudeAgentOptions:
    tools = select(kinds, names)
    return ClaudeAgentOptions(
        model=leg.model,
        system_prompt=system,
        max_turns=max_turns,
        max_budget_usd=run.budget_left if budget is None else budget,
        # Out of the box this is a coding agent with a shell. Take everything away, then add ours.
        tools=[],
        setting_sources=[],
        strict_mcp_config=True,
        mcp_servers={"dayflow": build_server(kinds, names)} if tools else {},
        allowed_tools=[PREFIX + tool.name for tool in tools],
        hooks={
            "PreToolUse": [HookMatcher(f"{PREFIX}.*", [check_arguments])],
            "PostToolUse": [HookMatcher(hooks=[recorder(run, leg)])],
            "PostToolUseFailure": [HookMatcher(hooks=[recorder(run, leg)])],
        },
        # Without this, an "@/some/path" in a prompt makes the harness send that file, tools or no tools.
        verbatim_prompts=True,
        include_partial_messages=True,  # token counts as they happen, in case no result ever comes
        cwd=paths.private_folder(run.folder / "empty"),
        env=run.endpoint.harness_env() | {"CLAUDE_CONFIG_DIR": str(run.folder / "harness")},
        max_buffer_size=64 * 2**20,
        stderr=lambda line: None,  # its failures reach us as results and exceptions
    )


def build_server(kinds: tuple[Kind, ...], names: Collection[str] | None = None) -> McpSdkServerConfig:
    """An MCP server inside this process, with just these tools."""

    def adapt(tool: Tool) -> SdkMcpTool[Any]:
        async def handle(args: dict[str, Any]) -> dict[str, Any]:
            envelope = dispatch(tool.name, args)
            return {"content": [{"type": "text", "text": as_sent(envelope)}], "is_error": not envelope["ok"]}

        return SdkMcpTool(tool.name, tool.description, tool.schema, handle)

    return create_sdk_mcp_server("dayflow", tools=[adapt(tool) for tool in select(kinds, names)])


def recorder(run: Run, leg: Leg) -> HookCallback:
    """The hook sees what the tool returned, before the harness has a chance to cut it."""

    async def record(call: Any, call_id: str | None, context: object) -> HookJSONOutput:
        returned = result_text(call.get("tool_response", call.get("error")))
        run.record_call(
            leg, call_id or "", call["tool_name"].removeprefix(PREFIX), call["tool_input"], returned
        )
        return {}

    return record


async def check_arguments(call: Any, call_id: str | None, context: object) -> HookJSONOutput:
    """Left alone, the SDK refuses a bad argument in its own words. The model should get our envelope."""
    try:
        validate(call["tool_name"].removeprefix(PREFIX), call["tool_input"])
    except ToolError as error:
        return {
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": as_sent(failure(error.code, str(error))),
            }
        }
    return {}


@dataclass(frozen=True)
class Answer:
    text: str
    structured: Any = None  # with `output_format`


async def collect(run: Run, leg: Leg, prompt: str | Awaitable[str], options: ClaudeAgentOptions) -> Answer:
    """Run a leg to its end. However it ends, `leg` holds what it spent; if badly, raise LegFailed.

    The prompt may be one that is still being worked out: the harness starts up in the meantime.
    """
    if options.max_budget_usd is not None and options.max_budget_usd <= 0:
        raise failures.out_of_budget(leg)
    tally = Tally(run, leg)
    try:
        # Not query(): a client can be interrupted, where a cancelled query() goes on spending for seconds.
        async with ClaudeSDKClient(options) as client:
            await client.query(await prompt if inspect.isawaitable(prompt) else prompt)
            try:
                await tally.read(client.receive_response())
            except asyncio.CancelledError:  # the time limit, or Ctrl-C
                with suppress(Exception):
                    async with asyncio.timeout(STOP_SECONDS):
                        await client.interrupt()
                        await tally.read(client.receive_response())
                raise
    except ClaudeSDKError as error:
        if tally.result is None:
            raise failures.harness_died(leg, str(error)) from error
    finally:
        tally.settle()
    return answer_from(tally)


def answer_from(tally: Tally) -> Answer:
    result, leg = tally.result, tally.leg
    if result is None:
        raise failures.harness_died(leg, "it gave no result")
    if result.subtype == "error_max_turns":
        raise failures.out_of_turns(leg)
    if result.subtype == "error_max_budget_usd":
        if tally.stop_reason == "end_turn" or tally.structured is not None:
            return Answer(tally.text, tally.structured)  # the request that crossed the line finished the job
        raise failures.out_of_budget(leg)
    if result.subtype != "success":
        raise LegFailed(
            leg, "incomplete", f"It stopped early: {'; '.join(result.errors or [result.subtype])}"
        )
    if result.is_error:  # an API failure still has the subtype "success"
        raise failures.api_error(leg, result.api_error_status, result.result or "no reason given")
    return Answer(result.result or "", result.structured_output)
