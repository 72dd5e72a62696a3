/** A brief as data. A model's Markdown is taken apart into plain text, and never shown as it came. */

import type { DateTime } from "luxon";

import { type Leg, totalCost } from "./legs.ts";
import * as text from "./text.ts";

// Each section, and the source that it is written from.
export const SECTIONS: Record<string, string> = {
  Schedule: "calendar",
  "Needs a reply": "inbox",
  Deadlines: "inbox",
  Tasks: "tasks",
};
const MOST_SHOWN = 30; // items in a section; the JSON has them all
const OFFLINE = "Offline run: simple rules stood in for the model, and tokens and dollars are estimates.";

export interface Item {
  text: string;
  cites: string[]; // ids that exist
  warning: string | null;
}

export interface Brief {
  run: string;
  engine: string;
  day: DateTime;
  live: boolean;
  legs: Leg[];
  seconds: number;
  total: number; // messages in the inbox
  read: number; // messages that reached a model
  sections: Record<string, Item[]>;
  headline: string;
  notes: string[];
  unavailable: string[];
  invented: string[]; // ids that were cited and do not exist
  error: string | null; // why there is no brief
  reports: Record<string, string>; // what there is instead
}

export function titleOf(brief: Brief): string {
  return `${brief.error ? "No brief" : "Morning brief"} for ${brief.day.toFormat("cccc d LLLL yyyy")}`;
}

/** The notes, and for an offline run the reminder that it is one. */
export function caveats(brief: Brief): string[] {
  return brief.live ? brief.notes : [...brief.notes, OFFLINE];
}

/** For every format alike: a heading, its items, and a last line if it needs one. */
export function* shown(brief: Brief): Generator<[string, Item[], string]> {
  for (const [name, report] of Object.entries(brief.reports)) {
    const lines = report.split("\n").filter((line) => line.trim());
    const items = lines.map((line) => ({
      text: text.oneLine(line.replace(/^- /, "")),
      cites: [],
      warning: null,
    }));
    yield [`The ${name} report`, items, ""];
  }
  for (const [title, items] of Object.entries(brief.sections)) {
    const [source, hidden] = [SECTIONS[title]!, items.length - MOST_SHOWN];
    if (hidden > 0)
      yield [
        title,
        items.slice(0, MOST_SHOWN),
        `And ${text.grouped(hidden)} more. --format json lists them all.`,
      ];
    else if (items.length) yield [title, items, ""];
    else if (brief.unavailable.includes(source))
      yield [title, [], `Unavailable: see the note on the ${source}.`];
    else if (source === "inbox" && brief.read < brief.total)
      yield [title, [], "Nothing in the mail that was read."];
    else yield [title, [], "Nothing."];
  }
}

export function asMarkdown(brief: Brief): string {
  const blocks = [`# ${titleOf(brief)}`, text.asMarkdown(brief.headline)];
  for (const [title, items, last] of shown(brief))
    blocks.push(`## ${title}`, items.map(markdownItem).join("\n"), last);
  blocks.push(...caveats(brief).map((note) => `> ${text.asMarkdown(note)}`));
  return blocks.filter(Boolean).join("\n\n") + "\n";
}

export function asJson(brief: Brief): object {
  const { "Needs a reply": replies = [], Deadlines: deadlines = [] } = brief.sections;
  return {
    run: brief.run,
    engine: brief.engine,
    date: brief.day.toISODate(),
    live: brief.live,
    brief: asMarkdown(brief),
    needs_reply: [...new Set(replies.flatMap((item) => item.cites))],
    deadlines: deadlines.flatMap((item) =>
      item.cites.map((id) => ({ id, date: /\d{4}-\d\d-\d\d/.exec(item.text)?.[0] ?? null })),
    ),
    sections: brief.sections,
    unavailable: brief.unavailable,
    invented: brief.invented,
    notes: brief.notes,
    inbox: { total: brief.total, read: brief.read },
    error: brief.error,
    reports: brief.reports,
    cost_usd: totalCost(brief.legs),
    seconds: brief.seconds,
    legs: brief.legs,
  };
}

function markdownItem(item: Item): string {
  const cites = item.cites.length ? ` [${text.asMarkdown(item.cites.join(", "))}]` : "";
  const warning = item.warning ? ` — **${text.asMarkdown(item.warning)}**` : "";
  return `- ${text.asMarkdown(item.text)}${cites}${warning}`;
}
