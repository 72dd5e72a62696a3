/** A model's text as parts under headings, which it may set in bold, number, decorate or word its own way. */

import { best } from "../lists.ts";
import { DETAIL, type Stands } from "./entries.ts";
import { BOLD, type Line, linesOf } from "./lines.ts";
import { unicode } from "./patterns.ts";

const FILLER = unicode(
  /\b(?:today s|your|my|the|upcoming|open|key|important|list|section|e?mails|messages)\b ?/g,
);
// A heading that names no part either leaves the part that it is in, or heads a group within it.
const ASIDE = unicode(
  String.raw`^\W*(?:notes?|fyi|summary|skipped|ignored|tips?|recommend\w*|next steps|for (?:your )?information)\b` +
    String.raw`|\b(?:no (?:reply|replies|action|response)|(?:not|n.t) (?:need|requir))`,
  "i",
);
const GROUP = unicode(
  /\b(?:urgent|priority|overdue|today|week|later|wait|work|personal|morning|afternoon)\b/i,
);
const COUNT = unicode(/^ *\d+(?: \w+)?\.?$/); // as in "Tasks: 5", which sums a part up and does not open it

/** The ways of saying a part's name, as a whole heading or within one. */
export interface Heading<Name> {
  name: Name;
  whole: RegExp;
  within: RegExp;
}

export interface Outline<Name> {
  before: string[]; // what precedes the first part
  parts: Map<Name, Line[]>;
  asides: string[]; // under a heading that names no part
}

/** `spellings` is a pattern for lower-case words. */
export function heading<Name>(name: Name, spellings: string): Heading<Name> {
  return { name, whole: unicode(`^(?:${spellings})$`), within: unicode(String.raw`\b(?:${spellings})\b`) };
}

/** Of the turn with the most parts. A model may answer along with a last tool call, and then say only "Done". */
export function outlineOf<Name>(texts: string[], headings: Heading<Name>[], stands: Stands): Outline<Name> {
  const outlines = texts.toReversed().map((text) => read(text, headings, stands));
  return best(outlines, ({ parts }) => [parts.size]) ?? read("", headings, stands);
}

function read<Name>(markdown: string, headings: Heading<Name>[], stands: Stands): Outline<Name> {
  const { before, parts, asides }: Outline<Name> = { before: [], parts: new Map(), asides: [] };
  let part: Line[] | undefined;
  let level = 0; // of the current part's heading

  /** The part that this line opens, if it opens one, and what follows on the same line. */
  function opens(line: Line): { name: Name; rest: string } | undefined {
    const [head = "", rest = ""] = line.text.split(/:(.*)/);
    if (line.depth > 1 || stands(head) || COUNT.test(rest) || /^[{"]/.test(head)) return;
    const words =
      head
        .replace(/\(.*?\)/g, "")
        .toLowerCase()
        .match(/\p{L}+/gu) ?? [];
    const said = words.join(" ");
    const exact = headings.find(
      ({ whole }) => whole.test(said) || whole.test(said.replace(FILLER, "").trim()),
    );
    if (exact) {
      const again = parts.has(exact.name) && !(line.level && line.level <= level);
      return again || (rest && DETAIL.test(line.text)) ? undefined : { name: exact.name, rest: rest.trim() };
    }
    // A real heading may say more, as in "Schedule for Tuesday", unless it only heads a group in a part.
    if (!line.level || line.level > (level || BOLD) || words.length > 6) return;
    if (ASIDE.test(line.text) || DETAIL.test(line.text) || stands(line.text)) return;
    const mentioned = headings.filter(({ within }) => within.test(said));
    const first = best(mentioned, ({ within }) => [-said.search(within)]);
    if (first && (line.level < BOLD || !parts.has(first.name))) return { name: first.name, rest: "" };
  }

  for (const line of linesOf(markdown)) {
    const opened = opens(line);
    if (opened) {
      part = parts.get(opened.name) ?? [];
      parts.set(opened.name, part);
      level = line.level || BOLD;
      if (opened.rest) part.push({ text: opened.rest, depth: 1, level: 0 });
    } else if (!parts.size) {
      const isTitle = line.level && line.level < BOLD && !stands(line.text);
      if (!isTitle) before.push(line.text);
    } else if (!part || endsPart(line, level, part, stands)) {
      part = undefined;
      asides.push(line.text);
    } else part.push(line);
  }
  return { before, parts, asides };
}

function endsPart(line: Line, level: number, part: Line[], stands: Stands): boolean {
  const isLabel = line.level || (line.text.endsWith(":") && !line.depth);
  if (!isLabel || stands(line.text)) return false;
  const beside = line.level > 0 && line.level <= level && level < BOLD && !GROUP.test(line.text);
  return ASIDE.test(line.text) || (beside && part.length > 0 && !part.some((each) => each.level));
}
