/** What code makes sure of in every brief, whichever engine wrote it. */

import { type Brief, type Item, SECTIONS } from "./brief.ts";
import type { Run } from "./run.ts";
import { count, oneLine } from "./text.ts";

const BULLET = /^(?:[-*+•]|\d+[.)]) +/;
const CITED = /\[([^[\]]+)\]/g;

/** Whatever comes before the first section, and the items of each section that is there. */
export function split(markdown: string): [string, Record<string, string[]>] {
  const opening: string[] = [];
  const sections: Record<string, string[]> = {};
  let items = opening;
  for (const line of markdown.split("\n")) {
    const text = line.trim();
    const heading = /[^#*: ](?:.*[^#*: ])?/.exec(text)?.[0].toLowerCase();
    const title = Object.keys(SECTIONS).find((title) => title.toLowerCase() === heading);
    if (title && !BULLET.test(text)) items = sections[title] ??= [];
    else if (/^[-=]*$|^```|^# /.test(text)) continue;
    else if (/^\s/.test(line) && items.length) items.push(`${items.pop()} ${text.replace(BULLET, "")}`);
    else if (!/^[-*+• ]*none\.*$/i.test(text)) items.push(text.replace(BULLET, ""));
  }
  return [oneLine(opening.join(" ")), sections];
}

/** The item, and any ids that it cites and that do not exist. */
export function cite(line: string, known: Set<string>): [Item, string[]] {
  const text = oneLine(line);
  const after = (found: RegExpExecArray) => text.slice(found.index + found[0].length).replace(/^[. ]+/, "");
  // An id belongs at the end. Elsewhere a bracket is more likely part of a subject, such as [URGENT].
  const last = [...text.matchAll(CITED)].findLast((found) => known.has(found[1]!) || !after(found));
  if (!last) return [{ text, cites: [], warning: null }, []];
  const ids = known.has(last[1]!) ? [last[1]!] : last[1]!.split(",").map((id) => id.trim());
  const invented = ids.filter((id) => !known.has(id));
  const rest = `${text.slice(0, last.index).trimEnd()} ${after(last)}`.trim();
  const warning = invented.length ? `cites ${invented.join(", ")}, which does not exist` : null;
  return [{ text: rest, cites: ids.filter((id) => known.has(id)), warning }, invented];
}

export function checked(run: Run, draft: Brief, headline: string, lines: Record<string, string[]>): Brief {
  const ids = (records: { id: string }[]) => new Set(records.map(({ id }) => id));
  const messages = run.sources.inbox.items;
  const answered = ids(messages.filter((message) => message.answered));
  const notes = [...draft.notes];
  const sections: Brief["sections"] = {};
  const invented = new Set<string>();
  for (const title of Object.keys(SECTIONS)) {
    if (!lines[title]) notes.push(`The model left out the section ${title}. Run it again.`);
    const replies = title === "Needs a reply";
    const known = ids(replies ? messages : [...messages, ...run.sources.tasks.items]);
    sections[title] = (lines[title] ?? []).flatMap((line) => {
      if (title === "Schedule") return { text: oneLine(line), cites: [], warning: null };
      const [item, unknown] = cite(line, known);
      for (const id of unknown) invented.add(id);
      if (!replies) return item;
      if (!item.cites.length) return { ...item, warning: item.warning ?? "cites no message" };
      // Mail that the owner has answered needs no reply, whatever a model made of it.
      const waiting = item.cites.filter((id) => !answered.has(id));
      return waiting.length ? { ...item, cites: waiting } : [];
    });
  }
  if (invented.size)
    notes.push(`The brief cites ${count(invented.size, "id")} that no source has. Do not trust those items.`);
  return { ...draft, headline, sections, notes, invented: [...invented] };
}

/** The sources that the brief lacks, and a note for everything that its reader should know is missing. */
export function gaps(run: Run): { unavailable: string[]; notes: string[] } {
  const unavailable: string[] = [];
  const notes: string[] = [];
  for (const [name, { error }] of Object.entries(run.sources)) {
    const leg = run.legs.find((leg) => leg.name === name);
    const [code, problem] = error ? [error.code, error.message] : [leg?.error, leg?.problem];
    if (!code) continue;
    unavailable.push(name);
    notes.push(`${name.replace(/^./, (first) => first.toUpperCase())} unavailable (${code}). ${problem}`);
  }

  const [total, read] = [run.sources.inbox.items.length, run.seen.size];
  if (read < total && !unavailable.includes("inbox"))
    notes.push(`The model read ${read} of ${total} messages. The rest may hold something that needs you.`);
  const today = run.settings.day.toISODate();
  const days = run.calls.filter(({ tool }) => tool === "read_calendar").map(({ args }) => args.date || today);
  if (days.length && !days.includes(today))
    notes.push("The model read the calendar for the wrong day, so the schedule is not today's.");
  return { unavailable, notes };
}
