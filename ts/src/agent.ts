/** One agent on the Agent SDK. The harness runs the loop; we choose what it may touch. */

import type { Findings } from "./brief/findings.ts";
import { findingsIn } from "./brief/prose.ts";
import { collect, options } from "./harness.ts";
import * as prompts from "./prompts.ts";
import type { Run } from "./run/index.ts";
import { TOOLS } from "./tools.ts";

export const MAX_TURNS = 30;

export async function find(run: Run): Promise<Findings> {
  const request = prompts.dated(prompts.BRIEF_REQUEST, run.settings);
  return run.leg("agent", run.settings.model, async (leg) => {
    const names = TOOLS.map((tool) => tool.name);
    const agent = options(run, leg, { system: prompts.BRIEFER, names, maxTurns: MAX_TURNS });
    return findingsIn(run, leg, await collect(run, leg, request, agent));
  });
}
