/** One agent on the Agent SDK. The harness runs the loop; we choose what it may touch. */

import { collect, options } from "./harness.ts";
import * as prompts from "./prompts.ts";
import type { Run } from "./run.ts";
import { TOOLS } from "./tools.ts";

export const MAX_TURNS = 30;

export async function write(run: Run): Promise<string> {
  const request = prompts.dated(prompts.BRIEF_REQUEST, run.settings);
  return run.leg("agent", run.settings.model, (leg) => {
    const names = TOOLS.map((tool) => tool.name);
    const agent = options(run, leg, { system: prompts.BRIEFER, names, maxTurns: MAX_TURNS });
    return collect(run, leg, request, agent);
  });
}
