"""Supper, part 5: specialists read side by side, and a chef decides from their reports."""

import asyncio
import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKError, ResultMessage, SdkMcpTool, query
from supper.agent import LARGE, SMALL, run_agent, sdk_tool

MAX_TURNS = 4  # for one agent


@dataclass(frozen=True)
class Specialist:
    name: str
    system: str
    tools: Sequence[SdkMcpTool[Any]]


@dataclass(frozen=True)
class Outcome:
    answer: dict[str, Any] | None  # the chef's, in the shape of the schema
    missing: list[str]  # the names of the specialists that failed
    cost_usd: float  # of every agent, the failed ones too


async def fan_out(
    question: str, specialists: Sequence[Specialist], chef: str, schema: dict[str, Any]
) -> Outcome:
    """Put the question to all the specialists at once, and have the chef answer from their reports.

    - A specialist runs on SMALL for at most MAX_TURNS, with its own system prompt and only its own tools.
      Its last words are its report. You may use run_agent(system, prompt, tools, model, max_turns), which
      gives an Answer with `text`, `cost_usd` and `error`.
    - A specialist that fails does not stop the others.
    - The chef runs on LARGE, with `chef` as its system prompt, no tools, and `schema` as its output format.
      That option is `output_format={"type": "json_schema", "schema": schema}`, and the answer then comes
      as the ResultMessage's `structured_output`. Its prompt holds the question and each report, and names
      each specialist that failed.
    - If there is no report at all, do not pay for a chef. Then, or if the chef fails, `answer` is None.
    """
    # <yours>
    answers = await asyncio.gather(
        *(run_agent(each.system, question, each.tools, SMALL, MAX_TURNS) for each in specialists)
    )
    reports = {each.name: answer for each, answer in zip(specialists, answers, strict=True)}
    missing = [name for name, report in reports.items() if report.error]
    cost = sum(answer.cost_usd for answer in answers)
    if len(missing) == len(specialists):
        return Outcome(None, missing, cost)

    parts = [
        f"The {name} report is unavailable." if report.error else f"The {name} report:\n{report.text}"
        for name, report in reports.items()
    ]
    options = ClaudeAgentOptions(
        model=LARGE,
        system_prompt=chef,
        max_turns=MAX_TURNS,
        tools=[],
        setting_sources=[],
        strict_mcp_config=True,
        verbatim_prompts=True,
        output_format={"type": "json_schema", "schema": schema},
    )
    answer = None
    with suppress(ClaudeSDKError):  # raised after an error result, which has told us the cost
        async for message in query(prompt="\n\n".join([question, *parts]), options=options):
            if isinstance(message, ResultMessage):
                answer = message.structured_output
                cost += message.total_cost_usd or 0
    return Outcome(answer, missing, cost)
    # </yours>


if __name__ == "__main__":
    specialists = [
        Specialist("fridge", "Report what in the fridge must be used soon.", [sdk_tool("read_fridge")]),
        Specialist("market", "Report what is cheap at the market.", [sdk_tool("read_market")]),
        Specialist("diners", "Report who is coming, and what they avoid.", [sdk_tool("read_diners")]),
    ]
    chef = "Plan tonight's supper from the reports alone. If one is unavailable, say so."
    schema = {
        "type": "object",
        "properties": {"plan": {"type": "string"}, "facts": {"type": "array", "items": {"type": "string"}}},
        "required": ["plan", "facts"],
    }
    outcome = asyncio.run(fan_out(" ".join(sys.argv[1:]) or "What is for supper?", specialists, chef, schema))
    print(json.dumps(outcome.answer, indent=2, ensure_ascii=False))
    print(f"Missing: {', '.join(outcome.missing) or 'nothing'}. Cost: ${outcome.cost_usd:.4f}")
