/** For tests/brief/test_twin_readers.py: reads many answers in one process, and calls no model. */

import { json } from "node:stream/consumers";

import { assemble } from "../src/brief/assemble.ts";
import { evidenceOf } from "../src/brief/evidence.ts";
import { asJson } from "../src/brief/index.ts";
import { knownIds, readBrief } from "../src/brief/prose.ts";
import { readReport, reported } from "../src/brief/reports.ts";
import { outlineOf } from "../src/engines.ts";
import { Run } from "../src/run/index.ts";
import { Leg, LegFailed } from "../src/run/legs.ts";
import { resolve } from "../src/settings.ts";
import { dispatch, TOOLS } from "../src/tools.ts";

interface Batch {
  flags: Parameters<typeof resolve>[0];
  answers: Answer[];
}

interface Answer {
  brief: string;
  reports: Record<string, string>; // by specialist
}

function readAll({ flags, answers }: Batch): object[] {
  const run = new Run(resolve(flags), () => {});
  run.trace.delivered(TOOLS.map(({ name }) => JSON.stringify(dispatch(run, name, {}))));
  return answers.map((answer) => read(run, answer));
}

function read(run: Run, answer: Answer): object {
  try {
    const { sources, settings } = run;
    const reports = Object.entries(answer.reports).map(([name, text]) =>
      readReport(sources, new Leg(name, "", 0), [text]),
    );
    const findings = readBrief([answer.brief], knownIds(sources), settings.day);
    if (!findings) return { error: "no brief" };
    if (reports.length) findings.reported = reported(reports, settings.day);
    const evidence = evidenceOf(run);
    const outline = { ...outlineOf(run, evidence), run: "", engine: "", seconds: 0, notes: [] };
    return { ...asJson(assemble(outline, findings, evidence)), reports: reports.map(({ text }) => text) };
  } catch (failure) {
    if (!(failure instanceof LegFailed)) throw failure;
    return { error: failure.message };
  }
}

const batches = (await json(process.stdin)) as Batch[];
console.log(JSON.stringify(batches.flatMap(readAll)));
