/**
 * Several agents. Three specialists each read one source, side by side; a synthesiser writes the brief.
 *
 * The mail is read by the small model, in a context that holds nothing else. The large model sees only
 * three short reports.
 */

import { collect, options } from "./harness.ts";
import { LegFailed } from "./legs.ts";
import * as prompts from "./prompts.ts";
import * as reports from "./reports.ts";
import type { Run } from "./run.ts";

interface Specialist {
  name: string;
  system: string;
  tool: string;
  request: string;
  maxTurns: number;
}

// A fixed list: the work is the same every morning, so no model is paid to plan it.
// prettier-ignore
export const SPECIALISTS: readonly Specialist[] = [
  { name: "inbox", system: prompts.INBOX_TRIAGE, tool: "read_inbox", request: "Triage my inbox.", maxTurns: 10 },
  { name: "calendar", system: prompts.CALENDAR_REVIEW, tool: "read_calendar", request: "Report on today.", maxTurns: 3 },
  { name: "tasks", system: prompts.TASK_REVIEW, tool: "read_tasks", request: "Sort my open tasks.", maxTurns: 3 },
];
export const FAN_OUT_SHARE = 0.8; // of the budget; the rest is held back so that a brief can still be written

export async function write(run: Run): Promise<string> {
  const found = await Promise.all(SPECIALISTS.map((specialist) => runSpecialist(specialist, run)));
  run.reports = Object.fromEntries(SPECIALISTS.map((specialist, i) => [specialist.name, found[i]!]));
  return synthesise(run);
}

/** Always returns a report. If it threw, `Promise.all` would drop the work of the other two. */
async function runSpecialist(specialist: Specialist, run: Run): Promise<string> {
  const request = prompts.dated(specialist.request, run.settings);
  try {
    return await run.leg(specialist.name, run.settings.specialistModel, async (leg) => {
      const agent = options(run, leg, {
        system: specialist.system,
        names: [specialist.tool],
        maxTurns: specialist.maxTurns,
        budget: allowance(specialist, run),
      });
      const answer = await collect(run, leg, request, agent);
      return reports.checked(run, leg, answer);
    });
  } catch (failure) {
    if (!(failure instanceof LegFailed)) throw failure;
    return reports.unavailable(specialist.name, failure.code);
  }
}

async function synthesise(run: Run): Promise<string> {
  const briefing = Object.entries(run.reports).map(([name, report]) => `The ${name} report:\n${report}`);
  return run.leg("synthesiser", run.settings.model, (leg) => {
    const agent = options(run, leg, { system: prompts.SYNTHESISER, maxTurns: 1 });
    return collect(run, leg, prompts.dated(briefing.join("\n\n"), run.settings), agent);
  });
}

/** Legs that run at once cannot see each other's spending, so each gets its share up front. */
function allowance(specialist: Specialist, run: Run): number {
  const allTurns = SPECIALISTS.reduce((turns, other) => turns + other.maxTurns, 0);
  return (run.settings.budget * FAN_OUT_SHARE * specialist.maxTurns) / allTurns;
}
