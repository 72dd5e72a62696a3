/** From a run's settings to a checked brief. */

import type { Brief } from "./brief.ts";
import * as checks from "./checks.ts";
import * as failures from "./failures.ts";
import { LegFailed } from "./legs.ts";
import type { Run } from "./run.ts";

// Imported late, so that a wrong option is refused without waiting for the SDK.
const ENGINES = { sdk: () => import("./agent.ts"), orch: () => import("./orchestrate.ts") };

/** If no brief can be written, the result says why in `error`, and still holds the bill. */
export async function briefOf(run: Run): Promise<Brief> {
  const engine = await ENGINES[run.settings.engine]();
  return run.start(async () => {
    try {
      const markdown = await engine.write(run);
      const [headline, sections] = checks.split(markdown);
      if (Object.keys(sections).length) return checks.checked(run, outline(run), headline, sections);
      run.reports["model's own"] = markdown;
      throw blameLastLeg(run);
    } catch (failure) {
      if (!(failure instanceof LegFailed)) throw failure;
      return {
        ...outline(run),
        error: `The ${failure.leg.name} failed. ${failure.message}`,
        reports: run.reports,
      };
    }
  });
}

function outline(run: Run): Brief {
  const { engine, day, live, own } = run.settings;
  const { unavailable, notes } = checks.gaps(run);
  if (own && !live)
    notes.push("Simple rules did this triage, not Claude. For Claude, set ANTHROPIC_API_KEY and add --live.");
  if (live && run.legs.some((leg) => leg.cost_usd === null))
    notes.push("A model has no known price, so its cost is unknown and --budget may not have held.");
  return {
    run: run.id,
    engine,
    day,
    live,
    legs: run.legs,
    seconds: run.seconds,
    total: run.sources.inbox.items.length,
    read: run.seen.size,
    sections: {},
    headline: "",
    notes,
    unavailable,
    invented: [],
    error: null,
    reports: {},
  };
}

function blameLastLeg(run: Run): LegFailed {
  const leg = run.legs.at(-1)!;
  const failure = failures.badShape(leg, "it has none of the brief's sections");
  [leg.error, leg.problem] = [failure.code, failure.message];
  return failure;
}
