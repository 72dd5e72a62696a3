/** The one door to the Agent SDK: `options()` sets a leg up, and `collect()` sees it through. */

import { spawn } from "node:child_process";
import { join } from "node:path";
import { PassThrough } from "node:stream";

import {
  type HookCallback,
  type McpServerConfig,
  type Options,
  type Query,
  query,
  type SDKResultMessage,
  type SDKUserMessage,
  type SpawnOptions,
} from "@anthropic-ai/claude-agent-sdk";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

import { messageOf } from "./errors.ts";
import * as cuts from "./run/cuts.ts";
import * as failures from "./run/failures.ts";
import type { Run } from "./run/index.ts";
import { type Leg, LegFailed } from "./run/legs.ts";
import { Stream } from "./run/stream.ts";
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
    maxBudgetUsd: budget ?? run.bill.left,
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
    if ("tool_name" in call) run.trace.record(leg, call.tool_name.replace(PREFIX, ""), call.tool_input);
    return Promise.resolve({});
  };
}

/** Sends a prompt. Gives the text of every turn, since a model may answer and call a tool at once. */
type Ask = (prompt: string) => Promise<string[]>;

/** One prompt, and its answer. */
export function collect(run: Run, leg: Leg, prompt: string, options: Options): Promise<string[]> {
  return converse(run, leg, options, (ask) => ask(prompt));
}

/** One conversation, of as many prompts as `talk` asks. However it ends, `leg` holds what was spent. */
export async function converse<T>(
  run: Run,
  leg: Leg,
  options: Options,
  talk: (ask: Ask) => Promise<T>,
): Promise<T> {
  if (options.maxBudgetUsd !== undefined && options.maxBudgetUsd <= 0) throw failures.outOfBudget(leg);
  const timer = AbortSignal.timeout(Math.min(Math.ceil(run.settings.timeout * 1000), LONGEST_TIMER));
  // We start the process ourselves. The SDK's own abort gives it seconds of grace, in which it goes on spending.
  const spawnClaudeCodeProcess = ({ command, args, cwd, env }: SpawnOptions) =>
    run.processes.own(spawn(command, args, { cwd, env, stdio: ["pipe", "pipe", "ignore"] }), timer);
  // Given a string, the harness would leave after one answer. Given a stream, it waits for the next prompt.
  const prompts = new PassThrough({ objectMode: true });
  const stream = new Stream(run.trace, leg);
  let session: Query | undefined;

  async function send(content: string): Promise<SDKResultMessage> {
    prompts.write({
      type: "user",
      message: { role: "user", content },
      parent_tool_use_id: null,
    } satisfies SDKUserMessage);
    try {
      session ??= query({ prompt: prompts, options: { ...options, spawnClaudeCodeProcess } });
      return await stream.read(session);
    } catch (error) {
      run.processes.stopped.throwIfAborted();
      throw timer.aborted
        ? failures.outOfTime(leg, run.settings.timeout)
        : failures.harnessDied(leg, messageOf(error));
    }
  }

  async function ask(prompt: string): Promise<string[]> {
    stream.texts = [];
    for (let asked = 0; asked <= cuts.MOST; asked++) {
      throwIfFailed(await send(asked ? cuts.GO_ON : prompt), stream);
      if (!cuts.isCut(stream.stopReason)) return stream.texts;
    }
    throw failures.cutShort(leg, stream.stopReason);
  }

  try {
    return await talk(ask);
  } finally {
    prompts.end();
    session?.close();
    stream.settle();
  }
}

function throwIfFailed(result: SDKResultMessage, { leg, stopReason }: Stream): void {
  if (stopReason === "refusal") throw failures.refused(leg);
  if (result.subtype === "error_max_turns") throw failures.outOfTurns(leg);
  if (result.subtype === "error_max_budget_usd") {
    if (stopReason === "end_turn") return; // the request that crossed the line also finished the job
    throw failures.outOfBudget(leg);
  }
  if (result.subtype !== "success")
    throw new LegFailed(leg, "incomplete", `It stopped early: ${result.errors.join("; ") || result.subtype}`);
  if (!result.is_error) return; // an API failure still has the subtype "success"
  if (stopReason === "max_tokens") throw failures.cutShort(leg, stopReason); // it has asked the model to go on, in vain
  throw failures.apiError(leg, result.api_error_status, result.result || "no reason given");
}
