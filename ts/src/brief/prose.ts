/** From a brief that a model wrote in prose to findings. This reads; `assemble` is what judges. */

import type { DateTime } from "luxon";

import * as prompts from "../prompts.ts";
import * as failures from "../run/failures.ts";
import type { Run } from "../run/index.ts";
import type { Leg } from "../run/legs.ts";
import type { Sources } from "../sources/index.ts";
import { trimEnd, wordsOf } from "../text.ts";
import { Ids, unquoted } from "./citations.ts";
import { takeDate } from "./due.ts";
import { entriesOf, type Entry, saysNone, type Stands } from "./entries.ts";
import type { Finding, Findings } from "./findings.ts";
import { type Title, TITLES } from "./index.ts";
import { heading, outlineOf } from "./outline.ts";
import { unicode } from "./patterns.ts";

const NEEDS = String.raw`(?:that )?(?:need\w*|requir\w+|awaiting|to)(?: an?| your)?`;
export const SPELLINGS: Record<Title, string> = {
  Schedule: "schedule|calendar|agenda|events|meetings",
  "Needs a reply": `(?:${NEEDS} )?(?:repl(?:y|ies)|responses?)(?: needed| required)?`,
  Deadlines: "deadlines?|due dates",
  Tasks: "tasks?|to ?dos?|action items",
};
const HEADINGS = TITLES.map((title) => heading(title, SPELLINGS[title]));
const CLOCK = unicode(/^(?!\W*(?:clash|overlap|conflict)).*?\b(?:\d\d?:\d\d|\d\d? ?[ap]m\b|all.day\b)/i);
const SUGGESTION = unicode(/^(.*)\b(?:suggested|draft|proposed) (?:reply|response) ?[:—–-] *(.*)/i);
const REPLY = unicode(/^(.*)\breply: *(.*)/i);
const GAVE_UP = unicode(
  /^\W*(?:\w+[ _]){0,4}(?:unavailable|not (?:available|set up)|could(?:n.t| not) be read)/i,
);
const isTemplate = copiedFrom(prompts.BRIEF_FORMAT);

/** `texts` is what the model said on each turn. Throws LegFailed if none of them is a brief. */
export function findingsIn(run: Run, leg: Leg, texts: string[]): Findings {
  const findings = readBrief(texts, knownIds(run.sources), run.settings.day);
  if (findings) return findings;
  run.reports["model's own"] = texts.join("\n");
  throw failures.badShape(leg, "it has none of the brief's sections");
}

export function knownIds({ inbox, tasks }: Sources): Ids {
  return new Ids([...inbox.items, ...tasks.items].map(({ id }) => id));
}

/** A small model may copy the template's own lines. */
export function copiedFrom(...templates: string[]): (text: string) => boolean {
  const lines = templates.flatMap((template) => template.match(/^- .*/gm) ?? []);
  const known = new Set(lines.map((line) => wordsOf(line).join()));
  return (text) => known.has(wordsOf(text).join());
}

export function readBrief(texts: string[], ids: Ids, today: DateTime): Findings | undefined {
  const cites: Stands = (text) => ids.anyIn(text);
  const { before, parts, asides } = outlineOf(texts, HEADINGS, cites);
  if (!parts.size) return;

  const found: Partial<Record<Title, Finding[]>> = {};
  for (const [title, lines] of parts) {
    const stands: Stands = title === "Schedule" ? (text) => CLOCK.test(text) : cites;
    const entries = entriesOf(lines, stands);
    let answers = answersIn(entries, stands);
    if (entries.some(({ listed }) => listed)) {
      // Then a sentence beside the list is only a remark.
      asides.push(...answers.filter(({ listed }) => !listed).map(({ text }) => text));
      answers = answers.filter(({ listed }) => listed);
    }
    if (entries.length && !answers.length) continue;
    found[title] = answers
      .filter(({ text }) => stands(text) || !saysNone(text))
      .flatMap((entry) => eachIn(entry, ids))
      .map((entry) => findingFor(title, entry, ids, today));
  }
  return {
    requests: found["Needs a reply"] ?? [],
    deadlines: found.Deadlines ?? [],
    events: found.Schedule ?? [],
    tasks: found.Tasks ?? [],
    headline: before.filter((line) => !line.endsWith(":")).join(" "),
    asides,
    leftOut: TITLES.filter((title) => !found[title]),
  };
}

/** Empty if the model only copied the template or gave up. Among items, "Al is unavailable" is an item. */
function answersIn(entries: Entry[], stands: Stands): Entry[] {
  const own = entries.filter(({ text }) => !isTemplate(text));
  return own.every(({ text }) => GAVE_UP.test(text) && !stands(text)) ? [] : own;
}

/** Prose may run several items together. In the template's shape, an id in the middle is quoted mail. */
function eachIn(entry: Entry, ids: Ids): Entry[] {
  if (unquoted(entry.text) !== entry.text || suggestionIn(entry.text)) return [entry];
  return ids.clauses(entry.text).map((text) => ({ ...entry, text }));
}

function findingFor(title: Title, { text, group }: Entry, known: Ids, today: DateTime): Finding {
  if (title === "Schedule") return { words: text, ids: [] };
  const cited = known.cited(text);
  const [words, ids] = [cited.words.replaceAll("`", ""), cited.ids];
  if (title === "Tasks") return { words, ids };
  if (title === "Needs a reply") return { words, ids, ...suggestionIn(words) };
  const dated = takeDate(words, today);
  return { words: dated.words, ids, due: dated.due ?? takeDate(group, today).due };
}

function suggestionIn(text: string): { words: string; reply: string } | undefined {
  const found = SUGGESTION.exec(text) ?? REPLY.exec(text);
  return found ? { words: trimEnd(found[1]!, " |—–-"), reply: found[2]! } : undefined;
}
