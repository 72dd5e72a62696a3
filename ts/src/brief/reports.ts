/** A report's shape is a contract. The synthesiser cannot check a report against the source, so code does. */

import type { DateTime } from "luxon";

import * as prompts from "../prompts.ts";
import * as failures from "../run/failures.ts";
import { type Leg, LegFailed } from "../run/legs.ts";
import type { Sources } from "../sources/index.ts";
import type { Message } from "../sources/records.ts";
import { trimEnd, trimStart, wordsOf } from "../text.ts";
import type { Ids } from "./citations.ts";
import { takeDate } from "./due.ts";
import { entriesOf, saysNone } from "./entries.ts";
import type { MailFindings } from "./findings.ts";
import type { Line } from "./lines.ts";
import { heading, outlineOf } from "./outline.ts";
import { unicode } from "./patterns.ts";
import { copiedFrom, knownIds, SPELLINGS } from "./prose.ts";

// The parts of each report, in order, and how many fields their rows have.
export const SHAPES: Record<string, Record<string, number>> = {
  inbox: { NEEDS_REPLY: 5, DEADLINES: 3, SKIPPED: 2 },
  calendar: { EVENTS: 3, CLASHES: 3 },
  tasks: { OVERDUE: 4, TODAY: 4, LATER: 4 },
};
const OPTIONAL = ["SKIPPED", "CLASHES"]; // no brief is the worse for a slip in these
const ALSO_SPELT: Record<string, string> = {
  NEEDS_REPLY: SPELLINGS["Needs a reply"],
  TODAY: "(?:due )?today",
  LATER: "(?:due )?later",
};
const WORDIEST: Record<string, number> = { NEEDS_REPLY: 3, EVENTS: 1 }; // of a row's fields, unless it is the last
const GAVE_UP = unicode(/^\W*\w+_UNAVAILABLE\b.*$/);
const isTemplate = copiedFrom(prompts.INBOX_TEMPLATE, prompts.CALENDAR_REVIEW, prompts.TASK_REVIEW);
const isRow = (text: string) => text.includes("|");

export interface Report {
  text: string; // what the synthesiser is sent
  rows: Record<string, string[][]>; // each part's rows, as fields, so that nobody has to read the text back
}

export class Malformed extends LegFailed {
  constructor(
    leg: Leg,
    readonly fault: string,
  ) {
    const { code, message } = failures.badShape(leg, fault);
    super(leg, code, message);
  }
}

export function unavailable(source: string, code: string): Report {
  return { text: `${source.toUpperCase()}_UNAVAILABLE: ${code}`, rows: {} };
}

/** The report of the specialist on this leg, bare of any decoration. Throws LegFailed for a bad one. */
export function readReport(sources: Sources, leg: Leg, texts: string[]): Report {
  const [shape, last] = [SHAPES[leg.name], texts.at(-1) ?? ""];
  if (!shape) return { text: last, rows: {} }; // a specialist of your own, until you give it a shape
  // Whether a source is missing is for code to say. A model may have been talked into claiming so.
  const missing = sources[leg.name as keyof Sources]?.error;
  if (missing) return unavailable(leg.name, missing.code);
  if (GAVE_UP.test(last.trim()))
    throw new LegFailed(leg, "gave_up", "It said that its source was unavailable, but it is not. Try again.");

  const names = Object.keys(shape);
  const headings = names.map((part) => heading(part, ALSO_SPELT[part] ?? wordsOf(part).join(" ")));
  const { parts } = outlineOf(texts, headings, isRow);
  if (names.some((part) => !parts.has(part) && !OPTIONAL.includes(part)))
    throw new Malformed(leg, `expected the parts ${names.join(", ")}`);

  const ids = knownIds(sources);
  const rows: Report["rows"] = {};
  for (const [part, width] of Object.entries(shape)) {
    const listed = rowsIn(parts.get(part) ?? [], ids);
    rows[part] = listed
      .map((row) => fieldsOf(row, part, width, ids, sources.inbox.items))
      .filter((row) => !!row);
    if (rows[part].length < listed.length && !OPTIONAL.includes(part))
      throw new Malformed(leg, `a row under ${part} does not have ${width} fields of its own`);
  }
  return { text: asText(rows), rows };
}

/** What the specialists found in the mail. It is the measure of what the synthesiser writes. */
export function reported(reports: Report[], today: DateTime): MailFindings {
  const rowsOf = (part: string) => reports.flatMap(({ rows }) => rows[part] ?? []);
  return {
    requests: rowsOf("NEEDS_REPLY").map(([id = "", sender = "", subject = "", words = "", reply]) => ({
      words,
      ids: [id],
      reply: reply === "-" ? "" : reply,
      claim: { sender, subject },
    })),
    deadlines: rowsOf("DEADLINES").map(([id = "", date = "", words = ""]) => ({
      words,
      ids: [id],
      due: takeDate(date, today).due,
    })),
  };
}

/** Less "none", a remark beside the list, and the template's line where it heads the columns. */
function rowsIn(lines: Line[], ids: Ids): string[] {
  const entries = entriesOf(lines, isRow);
  const isList = entries.some(({ listed }) => listed);
  return entries
    .filter(({ text, listed }) => listed || !isList || ids.anyIn(text))
    .map(({ text }) => text)
    .filter((text, _, all) => all.length === 1 || !isTemplate(text))
    .filter((text) => wordsOf(text).some((word) => word !== "none") && (isRow(text) || !saysNone(text)));
}

/** Nothing if there are too few. The last may be left off, and a | inside a field does no harm. */
function fieldsOf(
  row: string,
  part: string,
  width: number,
  ids: Ids,
  messages: Message[],
): string[] | undefined {
  const inner = trimEnd(trimStart(row.replaceAll("`", ""), "| "), "| ");
  const fields = inner.split("|").map((field) => field.trim() || "-");
  if (isTemplate(row) || fields.length < width - 1) return;
  if (OPTIONAL.includes(part)) return fields.length === width ? fields : undefined;

  /** Give a field back up to this many bars of its own, as long as there are too many fields. */
  function rejoin(place: number, bars = Infinity): void {
    const size = 1 + Math.min(bars, fields.length - width);
    if (size > 1) fields.splice(place, size, fields.slice(place, place + size).join(" / "));
  }

  const first = fields[0]!;
  if (part !== "EVENTS") fields[0] = ids.find(first) ?? ids.cited(first).ids[0] ?? first;
  const message = part === "NEEDS_REPLY" && messages.find(({ id }) => id === fields[0]);
  if (message) {
    rejoin(1, message.sender.split("|").length - 1);
    rejoin(2, message.subject.split("|").length - 1);
  }
  rejoin(WORDIEST[part] ?? width - 1);
  return fields.length < width ? [...fields, "-"] : fields;
}

function asText(rows: Report["rows"]): string {
  const lines = (listed: string[][]) => listed.map((fields) => `- ${fields.join(" | ")}`).join("\n");
  return Object.entries(rows)
    .map(([part, listed]) => `${part}\n${lines(listed) || "- none"}`)
    .join("\n");
}
