/** Markdown as plain lines, each with its place among the headings and lists. */

import MarkdownIt from "markdown-it";

import { squeezed } from "../text.ts";
import { unicode } from "./patterns.ts";

export const BOLD = 7; // the level of a line that is all in bold, which models use as a heading

// With no rule for links, HTML or code blocks, those stay the text that they are. Nor is there one for tables:
// it would drop a row's last cell whenever a subject holds a |.
const RULES = ["heading", "hr", "list", "blockquote", "emphasis", "backticks", "escape"];
const PARSER = new MarkdownIt("zero", { maxNesting: 100 }).enable(RULES);
const BULLET = /^(?![-* ]*$)(?:[•●◦▪‣·→➤☐] *|(?:[-*+–—]|\d{1,3}[.)]) +)/;
const MARKER = /^(?:\[[ x]\]|\d{1,3}[.)]) +/; // a checkbox, or the number in a heading
const FENCE = unicode(/^[ \t]*(?:(?:```|~~~)[\w-]*|=+)[ \t]*$/gm); // or an underline
const TABLE_HEAD = /^.*\|.*\n(?=.*\|)(?=.*--)[ \t|:-]+$/gm;
const TABLE_ROW = /^[ \t]*\|(.*)\|[ \t]*$/gm;
const ALL_BOLD = unicode(/^[^\w*]*(\*\*|__)(?:(?!\1).)+\1[^\w*]*(?:\(\w+\))?$/);

export interface Line {
  text: string;
  depth: number; // how many lists it is in
  level: number; // 1 to 6 for a heading, BOLD, or 0
  wrapped?: boolean; // it runs on from the line before, with no indent
}

/** A line belongs to the nearest one before it that has a lower rank. */
export function rank({ level, depth }: Line): number {
  return level && !depth ? level - BOLD - 1 : depth;
}

export function* linesOf(markdown: string): Generator<Line> {
  const source = tidied(markdown);
  let [depth, heading, bullet] = [0, 0, false];
  for (const { type, tag, nesting, map, content } of PARSER.parse(source.join("\n"), {})) {
    if (tag === "li") {
      depth += nesting;
      bullet = nesting > 0;
    } else if (type.startsWith("heading")) {
      heading = nesting > 0 ? Number(tag[1]) : 0;
    } else if (type === "inline" && map) {
      for (const [number, row] of content.split("\n").entries()) {
        const text = plain(row);
        const level = heading || (ALL_BOLD.test(row.trim()) ? BOLD : 0);
        if (bullet) yield { text, depth, level };
        else if (depth && source[map[0] + number]?.startsWith(" "))
          yield { text, depth: depth + 1, level: 0 };
        else yield { text, depth: 0, level, wrapped: number > 0 };
        bullet = false;
      }
    }
  }
}

/** Markdown is strict about bullets and their indents. A person goes by which is further to the right. */
function tidied(markdown: string): string[] {
  const rows = markdown
    .replace(/\r\n?/g, "\n")
    .replace(FENCE, "")
    .replace(TABLE_HEAD, "")
    .replace(TABLE_ROW, "- $1")
    .split("\n");
  let open: number[] = []; // the indents of the bullets that are open
  return rows.map(withoutTabs).map((row) => {
    const text = row.replace(/^ +/, "");
    const indent = row.length - text.length;
    if (text) open = open.filter((outer) => outer < indent);
    const margin = "  ".repeat(open.length);
    if (BULLET.test(text)) open.push(indent);
    return margin + text.replace(BULLET, "- ");
  });
}

function withoutTabs(row: string): string {
  return row.split("\t").reduce((before, after) => before + " ".repeat(4 - (before.length % 4)) + after);
}

/** Without emphasis. Backticks stay, since they may mark an id. */
function plain(row: string): string {
  const parts = PARSER.parseInline(row.trim(), {})[0]?.children ?? [];
  const text = parts
    .map(({ type, content }) => (type === "code_inline" ? `\`${content}\`` : content))
    .join("");
  return squeezed(text.replaceAll("**", "")).replace(MARKER, "");
}
