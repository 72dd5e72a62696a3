/** Briefs, cost tables and progress for the terminal. */

import { styleText } from "node:util";

import wrap from "wrap-ansi";

import { type Brief, caveats, opening, shown, titleOf } from "../brief/index.ts";
import { sum } from "../lists.ts";
import { type Leg, totalCost, type Watcher } from "../run/legs.ts";
import { count, grouped, oneLine } from "../text.ts";

type Stream = NodeJS.WriteStream;
type Style = Parameters<typeof styleText>[0];

const ESTIMATES = "Offline: tokens are estimated, and dollars are those tokens at list prices.";
const HEADINGS = ["leg", "model", "turns", "in", "cached", "out", "dollars", "time"];

export function showBrief(out: Stream, brief: Brief): void {
  print(out, styled(out, "bold", titleOf(brief)));
  if (brief.headline) print(out, `\n${opening(brief)}`);
  for (const [title, items, last] of shown(brief)) {
    print(out, `\n${styled(out, ["bold", "cyan"], title)}`);
    for (const item of items) {
      const cites = item.cites.length ? styled(out, "dim", ` [${item.cites.join(", ")}]`) : "";
      const warning = item.warning ? styled(out, ["bold", "red"], ` (${item.warning})`) : "";
      print(out, item.text + cites + warning, "  • ");
    }
    if (last) print(out, styled(out, "dim", last), "  ");
  }
  if (caveats(brief).length) out.write("\n");
  for (const note of caveats(brief)) print(out, styled(out, "yellow", oneLine(note)), "! ");
}

/** `in` is every prompt token that was not read from the cache, so in + cached + out is the whole bill. */
export function showLegs(out: Stream, { legs, seconds, live }: Brief): void {
  const rows = [
    HEADINGS,
    ...legs.map((leg) => [
      leg.name + (leg.error ? " ✗" : ""),
      leg.model.replace(/^claude-/, ""),
      ...figures([leg], leg.seconds),
    ]),
    ["total", "", ...figures(legs, seconds)],
  ];
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  const pad = (cell: string, column: number) => cell[column < 2 ? "padEnd" : "padStart"](widths[column]!);
  const [head = "", ...body] = rows.map((row) => row.map(pad).join("  "));
  out.write(`\n${styled(out, "bold", head)}\n${"─".repeat(head.length)}\n`);
  for (const [index, line] of body.entries()) {
    const leg = legs[index];
    out.write(`${styled(out, !leg ? "bold" : leg.error ? "red" : [], line)}\n`);
  }
  const failed = legs.filter((leg) => leg.error).map((leg) => `${leg.name} (${leg.error})`);
  if (failed.length)
    print(out, styled(out, "red", `✗ Failed, and billed for what it used: ${failed.join(", ")}.`));
  if (!live) print(out, styled(out, "dim", ESTIMATES));
}

/** A line on stderr as each leg starts and ends, and with `verbose` for each tool call. */
export function progress(verbose: boolean): Watcher {
  return (leg, event, detail = "") => {
    const outcome = leg.error ? `failed (${leg.error})` : "done";
    const line = {
      start: `started on ${leg.model}`,
      call: oneLine(detail),
      end: `${outcome} after ${count(leg.turns, "turn")}, ${dollars(leg.cost_usd)}`,
    }[event];
    if (verbose || event !== "call")
      print(process.stderr, styled(process.stderr, "dim", `${leg.name}: ${line}`));
  };
}

function figures(legs: Leg[], seconds: number): string[] {
  return [
    String(sum(legs, (leg) => leg.turns)),
    grouped(sum(legs, (leg) => leg.input_tokens + leg.cache_write_tokens)),
    grouped(sum(legs, (leg) => leg.cache_read_tokens)),
    grouped(sum(legs, (leg) => leg.output_tokens)),
    dollars(totalCost(legs)),
    `${seconds.toFixed(1)}s`,
  ];
}

function dollars(cost: number | null): string {
  return cost === null ? "unknown" : `$${cost.toFixed(4)}`;
}

function styled(out: Stream, style: Style, text: string): string {
  return out.isTTY && out.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** Wrapped to the terminal, with later lines hanging under the first. */
function print(out: Stream, text: string, mark = ""): void {
  const width = Math.max((Number(process.env.COLUMNS) || out.columns || 80) - mark.length, 10);
  out.write(`${mark}${wrap(text, width, { hard: true }).replaceAll("\n", `\n${" ".repeat(mark.length)}`)}\n`);
}
