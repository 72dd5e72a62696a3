/** Finds the ids that a line cites: [m1], (m1), (id: m1), `m1`, [m1, m3], [m1][m3], or plain m1. */

import { trimEnd, trimStart } from "../text.ts";
import { endOf, unicode } from "./patterns.ts";

const LEAD = String.raw`\b(?:(?:message|msg|e?mail|task)[ _-]?)?ids?\b[ :=#]*`;
const [LEADS, LAST_LEAD] = [unicode(LEAD, "gi"), unicode(`${LEAD}$`, "i")];
const NOUNS = unicode(/\b(?:message|msg|e?mail|task|ref|source|see|and)\b:?/gi);
const GROUP = unicode(/\(?[[【]([^[\]【】]+)[\]】](?:\(\w+:\S*\)|\))?|\(([^()[\]]+)\)|`([^`]+)`|<(\w+)>/g);
const BARE = unicode(String.raw`(?:${LEAD})?(?<![\w@/.-])(\w+)(?![\w@/-])`, "gi");
const QUOTED = /“[^“”]*”|"[^"]*"/g;
const CLAUSE_END = unicode(/^(?:[.;,](?: and)?| and) +(?=\w)/);
const REPLY = unicode(/^\W*suggested reply/i);
const PUNCTUATION = " .,;:|—–-";

interface Citation {
  start: number;
  end: number;
  ids: string[];
}

/** The ids that exist. A bracket may as well be part of a subject, and these tell the two apart. */
export class Ids {
  private readonly exact: Set<string>;
  private readonly loose: Map<string, string>;
  private readonly initials: Set<string>;

  constructor(ids: string[]) {
    const initials = ids.flatMap((id) => /^\p{L}/u.exec(id) ?? []);
    this.exact = new Set(ids);
    this.loose = new Map(ids.toSorted().map((id) => [undecorated(id).toLowerCase(), id]));
    this.initials = new Set(initials.length ? initials : "mt");
  }

  find(text: string): string | undefined {
    return this.exact.has(text) ? text : this.loose.get(undecorated(text).toLowerCase());
  }

  /** The line without its citation, and the ids in that, whether or not they exist. */
  cited(line: string): { words: string; ids: string[] } {
    const citations = this.citations(line);
    return {
      words: citations.reduceRight(without, line).trim(),
      ids: [...new Set(citations.flatMap(({ ids }) => ids))],
    };
  }

  anyIn(line: string): boolean {
    return this.citations(line).length > 0;
  }

  /** A line cut after each citation that ends a clause, as in "Al asks (m1), and Bo asks (m2)". */
  clauses(line: string): string[] {
    const cuts = this.groups(unquoted(line)).flatMap(({ end }) => {
      const gap = CLAUSE_END.exec(line.slice(end));
      return gap ? end + endOf(gap) : [];
    });
    if (!this.anyIn(line.slice(cuts.at(-1)))) cuts.pop();
    return [0, ...cuts].map((start, n) => line.slice(start, cuts[n]).replace(/[,;]?(?: and)? *$/, ""));
  }

  /** An id belongs at the end. One that is elsewhere may be quoted from a mail, so it comes second. */
  private citations(line: string): Citation[] {
    const [groups, own] = [this.groups(line), unquoted(line)];
    return (
      ifAny(atEnd(line, groups)) ??
      ifAny(groups.filter(({ start }) => own[start] !== " ")) ??
      ifAny(this.bare(own)) ??
      lastBracket(line)
    );
  }

  private groups(line: string): Citation[] {
    return [...line.matchAll(GROUP)]
      .map((found) => citation(found, this.listed(found.slice(1).join(""))))
      .filter(({ ids }) => ids.length);
  }

  /** The ids in one pair of brackets. Empty if it holds something else. */
  private listed(inside: string): string[] {
    const only = this.find(inside.trim());
    if (only) return [only];
    const rest = inside.replace(LEADS, "");
    const words: string[] = rest.replace(NOUNS, "").match(/[^\s,;&]+/g) ?? [];
    const named = rest !== inside && words.length === 1; // as in (id: anything)
    if (!named && !words.every((word) => this.find(word) ?? this.looksLikeOne(word))) return [];
    return words.map((word) => this.find(word) ?? undecorated(word));
  }

  private looksLikeOne(word: string): boolean {
    return this.initials.has(word.charAt(0)) && /^[a-z]{1,3}-?[a-f]*\d[\da-f]*$/.test(word);
  }

  private bare(line: string): Citation[] {
    return [...line.matchAll(BARE)].flatMap((found) => {
      const id = this.find(found[1]!);
      return id && (found[0] !== found[1] || isSetApart(id, found)) ? citation(found, [id]) : [];
    });
  }
}

/** With each quotation painted over, and every other letter in its place. */
export function unquoted(line: string, paint = " "): string {
  return line.replace(QUOTED, (quotation) => paint.repeat(quotation.length));
}

function atEnd(line: string, groups: Citation[]): Citation[] {
  const lastInside = groups.findLastIndex(({ end }, n) => hasWords(line.slice(end, groups[n + 1]?.start)));
  const [first, ...others] = groups.slice(lastInside + 1);
  if (!first) return [];
  return [{ ...first, start: LAST_LEAD.exec(line.slice(0, first.start))?.index ?? first.start }, ...others];
}

/** An id with nothing to mark it must open or close the line. A number or a plain word never counts. */
function isSetApart(id: string, found: RegExpExecArray): boolean {
  const [before, after] = [found.input.slice(0, found.index), found.input.slice(endOf(found))];
  return (!hasWords(before) || !hasWords(after) || REPLY.test(after)) && !/^(?:\d+|\p{L}+)$/u.test(id);
}

/** In the place of an id, and like none that we know. */
function lastBracket(line: string): Citation[] {
  const found = /\[([^\s[\],]+(?:, ?[^\s[\],]+)*)\][. ]*$/.exec(line);
  return found ? [citation(found, found[1]!.split(/, ?/))] : [];
}

function without(line: string, { start, end }: Citation): string {
  const [before, after] = [trimEnd(line.slice(0, start), " ,;|—–-"), line.slice(end)];
  if (!before) return trimStart(after, PUNCTUATION);
  return hasWords(after) ? before + after : before;
}

const citation = (found: RegExpExecArray, ids: string[]) => ({ start: found.index, end: endOf(found), ids });
const ifAny = (citations: Citation[]) => (citations.length ? citations : undefined);
const hasWords = (text: string) => trimStart(text, PUNCTUATION) !== "";
const undecorated = (id: string) => trimStart(id.replace(/[*_`\\[\]]/g, ""), "#");
