/** One entry for each thing that a model lists, however it has nested, grouped or wrapped its lines. */

import { type Line, rank } from "./lines.ts";
import { unicode } from "./patterns.ts";

/** Whether a text is an entry in its own right, as when it cites an id. */
export type Stands = (text: string) => boolean;

const NONE = unicode(
  String.raw`^\W*(?:$|(?:none|nothing|n/a|empty)\b|(?:there (?:is|are) |you have )?no (?:\w+ ){0,2}` +
    "(?:message|e?mail|repl|request|deadline|task|event|meeting|item|row|clash|conflict))",
  "i",
);
const EXCEPTION = unicode(/\b(?:but|though|except|other than|apart|who)\b|, [“"]/i);
const OPENS_ENTRY = /^(?:[^“":]{1,80}, [“"].*[”"]:|\d{4}-\d\d-\d\d:)/u; // as the template's lines do
// An entry may be set out as a record, with a line for each field.
const OPENS_RECORD = /^(?:from|sender) ?:/i;
export const DETAIL = unicode(
  String.raw`^\W*(?:subject|asks?|request|gist|what|(?:message |task )?id|due|date|when|where|time|location` +
    "|priority|(?:suggested |draft )?(?:reply|response)) ?:",
  "i",
);

export interface Entry {
  text: string;
  group: string; // the label that it is listed under, such as a date
  listed: boolean; // false for a sentence, which may be no more than a sign-off
}

/** An outermost line, with the lines under it. */
interface Branch {
  head: Line;
  under: Line[];
}

/** "None." and "No deadlines today", but not "No rush, but Al needs an answer". */
export function saysNone(text: string): boolean {
  return NONE.test(text) && !EXCEPTION.test(text);
}

export function entriesOf(lines: Line[], stands: Stands): Entry[] {
  const entries: Entry[] = [];
  for (const entry of walk(lines, stands, "")) {
    const last = entries.at(-1);
    if (last && addsField(last.text, entry.text) && !(stands(last.text) && stands(entry.text))) {
      last.text += ` ${entry.text}`;
      last.listed = true;
    } else entries.push(entry);
  }
  return entries;
}

/** A field that the record has already opens the next one. */
function addsField(record: string, text: string): boolean {
  const label = DETAIL.exec(text)?.[0].toLowerCase();
  return label !== undefined && !record.toLowerCase().includes(label);
}

function* walk(lines: Line[], stands: Stands, group: string): Generator<Entry> {
  for (const branch of branches(lines, stands)) {
    const { head, under } = branch;
    if (saysNone(head.text) && !stands(head.text)) {
      yield { text: head.text, group: "", listed: true };
      yield* walk(under, stands, group);
    } else if (headsGroup(branch, stands)) {
      yield* walk(under, stands, head.text);
    } else {
      const apart = otherEntries(branch, stands).flatMap(linesIn);
      const own = linesIn(branch).filter((line) => !apart.includes(line));
      const text = own.map((line) => line.text).join(" ");
      yield { text, group, listed: head.depth > 0 || stands(text) };
      yield* walk(apart, stands, group);
    }
  }
}

/** Such as "Urgent", over entries of their own. A name over the fields of one record is no group. */
function headsGroup({ head, under }: Branch, stands: Stands): boolean {
  if (!under[0] || stands(head.text) || DETAIL.test(head.text)) return false;
  const fields = OPENS_RECORD.test(under[0].text) || DETAIL.test(under[0].text);
  if (fields && standing(under, stands).length < 2) return false;
  return head.level > 0 || head.text.endsWith(":") || head.text.split(" ").length <= 4;
}

/** What is indented under an entry belongs to it, but for these. */
function otherEntries({ head, under }: Branch, stands: Stands): Branch[] {
  if (stands(head.text)) return standing(under, (text) => stands(text) || OPENS_ENTRY.test(text));
  const others = standing(under, stands);
  return others.length > 1 ? others : []; // just one completes the line above it
}

function standing(lines: Line[], stands: Stands): Branch[] {
  return branches(lines, stands).filter((branch) => linesIn(branch).some((line) => stands(line.text)));
}

function branches(lines: Line[], stands: Stands): Branch[] {
  const unfinished = ({ head, under }: Branch) =>
    head.depth > 0 && !under.length && !stands(head.text) && !saysNone(head.text);
  const found: Branch[] = [];
  for (const line of lines) {
    const last = found.at(-1);
    if (last && (rank(line) > rank(last.head) || (line.wrapped && unfinished(last)))) last.under.push(line);
    else found.push({ head: line, under: [] });
  }
  return found;
}

function linesIn({ head, under }: Branch): Line[] {
  return [head, ...under];
}
