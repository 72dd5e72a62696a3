/** The one door to the Agent SDK: `options()` sets a leg up, and `collect()` sees it through. */

import { spawn } from "node:child_process";
import { join } from "node:path";

import {
  type HookCallback,
  type McpServerConfig,
  type Options,
  query,
  type SpawnOptions,
} from "@anthropic-ai/claude-agent-sdk";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

import { messageOf } from "./errors.ts";
import * as failures from "./failures.ts";
import { type Leg, LegFailed } from "./legs.ts";
import type { Run } from "./run.ts";
import { Tally } from "./tally.ts";
import { dispatch, TOOLS } from "./tools.ts";

const PREFIX = "mcp__dayflow__"; // the harness puts this before the name of each of our tools
const LONGEST_TIMER = 2 ** 31 - 1; // milliseconds; a longer one fires at once

interface Agent {
  system: string;
  maxTurns: number;
  names?: string[]; // of its tools
  budget?: number;
}

export function options(run: Run, leg: Leg, { system, maxTurns, names = [], budget }: Agent): Options {
  const recording = [{ hooks: [recorder(run, leg)] }];
  return {
    model: leg.model,
    systemPrompt: system,
    maxTurns,
    maxBudgetUsd: budget ?? run.budgetLeft,
    // Out of the box this is a coding agent with a shell. Take everything away, then add ours.
    tools: [],
    settingSources: [],
    strictMcpConfig: true,
    mcpServers: names.length ? { dayflow: buildServer(run, names) } : {},
    allowedTools: names.map((name) => PREFIX + name),
    hooks: { PostToolUse: recording, PostToolUseFailure: recording },
    // Without this, an "@/some/path" in a prompt makes the harness send that file, tools or no tools.
    verbatimPrompts: true,
    includePartialMessages: true, // token counts as they happen, in case no result ever comes
    cwd: join(run.folder, "empty"),
    env: { ...run.env, CLAUDE_CONFIG_DIR: join(run.folder, "harness") },
  };
}

/**
 * An MCP server inside this process, with just these tools.
 *
 * Not createSdkMcpServer(): that refuses a bad argument in its own words, and the model should get our envelope.
 */
function buildServer(run: Run, names: string[]): McpServerConfig {
  const tools = TOOLS.filter((tool) => names.includes(tool.name));
  const instance = new McpServer({ name: "dayflow", version: "1.0.0" }, { capabilities: { tools: {} } });
  instance.server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, description, schema }) => ({ name, description, inputSchema: schema })),
  }));
  instance.server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    const envelope = dispatch(run, params.name, params.arguments);
    return { content: [{ type: "text", text: JSON.stringify(envelope) }], isError: !envelope.ok };
  });
  return { type: "sdk", name: "dayflow", instance };
}

function recorder(run: Run, leg: Leg): HookCallback {
  return (call) => {
    if ("tool_name" in call) run.recordCall(leg, call.tool_name.replace(PREFIX, ""), call.tool_input);
    return Promise.resolve({});
  };
}

/** Run a leg to its end. However it ends, `leg` holds what it spent; if badly, throw LegFailed. */
export async function collect(run: Run, leg: Leg, prompt: string, options: Options): Promise<string> {
  if (options.maxBudgetUsd !== undefined && options.maxBudgetUsd <= 0) throw failures.outOfBudget(leg);
  const tally = new Tally(run, leg);
  const timer = AbortSignal.timeout(Math.min(Math.ceil(run.settings.timeout * 1000), LONGEST_TIMER));

  // We start the process ourselves. The SDK's own abort gives it seconds of grace, in which it goes on spending.
  function spawnClaudeCodeProcess({ command, args, cwd, env }: SpawnOptions) {
    return run.own(spawn(command, args, { cwd, env, stdio: ["pipe", "pipe", "ignore"] }), timer);
  }

  let crash = "it gave no result";
  try {
    await tally.read(query({ prompt, options: { ...options, spawnClaudeCodeProcess } }));
  } catch (error) {
    crash = messageOf(error); // an error result is followed by a throw, and the result says more
  }
  tally.settle();
  run.stopped.throwIfAborted();
  if (!tally.result && timer.aborted) throw failures.outOfTime(leg, run.settings.timeout);
  return answerFrom(tally, crash);
}

function answerFrom({ result, leg, stopReason, text }: Tally, crash: string): string {
  if (!result) throw failures.harnessDied(leg, crash);
  if (result.subtype === "error_max_turns") throw failures.outOfTurns(leg);
  if (result.subtype === "error_max_budget_usd") {
    if (stopReason === "end_turn") return text; // the request that crossed the line also finished the job
    throw failures.outOfBudget(leg);
  }
  if (result.subtype !== "success")
    throw new LegFailed(leg, "incomplete", `It stopped early: ${result.errors.join("; ") || result.subtype}`);
  // An API failure still has the subtype "success".
  if (result.is_error)
    throw failures.apiError(leg, result.api_error_status, result.result || "no reason given");
  return result.result;
}
