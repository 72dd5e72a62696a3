/** Where requests go. This is the only difference between an offline run and a live one. */

import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

import { UsageError } from "../errors.ts";
import { ROOT, type Settings } from "../settings.ts";
import type { Processes } from "./processes.ts";

const RETRIES = 2; // the harness's own default goes on retrying a wrong key for minutes
const EFFORT = "medium";

export const KEYS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"];
export const CLOUD_SWITCHES = [
  "CLAUDE_CODE_USE_BEDROCK",
  "CLAUDE_CODE_USE_VERTEX",
  "CLAUDE_CODE_USE_FOUNDRY",
];
export const CREDENTIALS = [...KEYS, "ANTHROPIC_PROFILE", ...CLOUD_SWITCHES]; // a live run needs one
// Variables that could send an offline run elsewhere, add to what it sends, or change its figures.
export const STEERING = ["ANTHROPIC_", "CLAUDE_", "OTEL_", "DISABLE_", "ENABLE_", "MAX_", "MCP_"];

/** The harness's environment for this run. */
export async function openEndpoint(settings: Settings, processes: Processes): Promise<NodeJS.ProcessEnv> {
  if (!settings.live) return harnessEnv(await startOfflineModel(settings, processes));
  if (!CREDENTIALS.some(inForce))
    throw new UsageError("A live run needs a key. Set ANTHROPIC_API_KEY, or run offline without --live.");
  return harnessEnv();
}

/** As the harness reads it: a switch that is set to 0 is off. */
function inForce(name: string): boolean {
  const value = process.env[name]?.trim() ?? "";
  return CLOUD_SWITCHES.includes(name) ? /^(?:1|true|yes|on)$/i.test(value) : value !== "";
}

/** Unlike Python's, this SDK takes `env` as the whole environment, so a variable can simply be left out. */
export function harnessEnv(offlineUrl?: string): NodeJS.ProcessEnv {
  const env = {
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK: "1", // or a refused request goes to another model, unsaid
    CLAUDE_CODE_EFFORT_LEVEL: EFFORT,
    CLAUDE_CODE_MAX_RETRIES: String(RETRIES),
  };
  if (!offlineUrl) return { ...process.env, ...env };
  const steers = (name: string) => STEERING.some((start) => name.startsWith(start)) || /proxy/i.test(name);
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !steers(name)));
  return { ...inherited, ...env, ANTHROPIC_BASE_URL: offlineUrl, ANTHROPIC_API_KEY: "offline" };
}

/** Python's offline model serves both languages. With --until-eof it stops even if we are killed. */
async function startOfflineModel(settings: Settings, processes: Processes): Promise<string> {
  const python = join(ROOT, ".venv", process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
  const [command, ...args]: [string, ...string[]] = existsSync(python)
    ? [python, "-m", "dayflow"]
    : ["dayflow"];
  args.push("offline", "--port", "0", "--until-eof", ...settings.faults.map((spec) => `--fault=${spec}`));
  if (settings.pace) args.push("--pace");

  const server = processes.own(spawn(command, args, { cwd: ROOT }));
  if (server.pid === undefined)
    throw new UsageError(
      "The offline model is written in Python, and there is no .venv in the checkout and no dayflow on the " +
        `PATH. Run \`make brief\` once in ${ROOT}.`,
    );
  const complaint = text(server.stderr);
  for await (const url of createInterface(server.stdout)) return url;
  const reason = (await complaint).trim().split("\n").at(-1)?.replace("dayflow: ", "");
  throw new UsageError(`The offline model did not start. ${reason}`);
}
