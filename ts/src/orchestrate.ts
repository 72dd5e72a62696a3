/**
 * Several agents. Three specialists each read one source, side by side; a synthesiser writes the brief.
 *
 * The mail is read by the small model, in a context that holds nothing else. The large model sees only
 * three short reports.
 */

import type { Findings } from "./brief/findings.ts";
import { findingsIn } from "./brief/prose.ts";
import { Malformed, readReport, type Report, reported, unavailable } from "./brief/reports.ts";
import { collect, converse, options } from "./harness.ts";
import * as prompts from "./prompts.ts";
import type { Run } from "./run/index.ts";
import { LegFailed } from "./run/legs.ts";

type Specialist = { name: string; system: string; tool: string; request: string; maxTurns: number };

// A fixed list: the work is the same every morning, so no model is paid to plan it.
// prettier-ignore
export const SPECIALISTS: readonly Specialist[] = [
  { name: "inbox", system: prompts.INBOX_TRIAGE, tool: "read_inbox", request: "Triage my inbox.", maxTurns: 10 },
  { name: "calendar", system: prompts.CALENDAR_REVIEW, tool: "read_calendar", request: "Report on today.", maxTurns: 3 },
  { name: "tasks", system: prompts.TASK_REVIEW, tool: "read_tasks", request: "Sort my open tasks.", maxTurns: 3 },
];
export const FAN_OUT_SHARE = 0.8; // of the budget; the rest is held back so that a brief can still be written

export async function find(run: Run): Promise<Findings> {
  const found = await Promise.all(SPECIALISTS.map((specialist) => runSpecialist(specialist, run)));
  run.reports = Object.fromEntries(SPECIALISTS.map((specialist, i) => [specialist.name, found[i]!.text]));
  return { ...(await fanIn(run)), reported: reported(found, run.settings.day) };
}

/** Always returns a report. If it threw, `Promise.all` would drop the work of the other two. */
async function runSpecialist(specialist: Specialist, run: Run): Promise<Report> {
  const { name, system, tool, request, maxTurns } = specialist;
  try {
    return await run.leg(name, run.settings.specialistModel, (leg) => {
      const agent = options(run, leg, {
        system,
        names: [tool],
        maxTurns,
        budget: allowance(specialist, run),
      });
      return converse(run, leg, agent, async (ask) => {
        try {
          return readReport(run.sources, leg, await ask(prompts.dated(request, run.settings)));
        } catch (failure) {
          if (!(failure instanceof Malformed)) throw failure;
          // One more turn is cheaper than losing all that it has read.
          return readReport(run.sources, leg, await ask(prompts.repair(failure.fault)));
        }
      });
    });
  } catch (failure) {
    if (!(failure instanceof LegFailed)) throw failure;
    return unavailable(name, failure.code);
  }
}

async function fanIn(run: Run): Promise<Findings> {
  const briefing = Object.entries(run.reports).map(([name, report]) => `The ${name} report:\n${report}`);
  return run.leg("synthesiser", run.settings.model, async (leg) => {
    const agent = options(run, leg, { system: prompts.SYNTHESISER, maxTurns: 1 });
    const texts = await collect(run, leg, prompts.dated(briefing.join("\n\n"), run.settings), agent);
    return findingsIn(run, leg, texts);
  });
}

/** Legs that run at once cannot see each other's spending, so each gets its share up front. */
function allowance(specialist: Specialist, run: Run): number {
  const allTurns = SPECIALISTS.reduce((turns, other) => turns + other.maxTurns, 0);
  return (run.settings.budget * FAN_OUT_SHARE * specialist.maxTurns) / allTurns;
}
