/** The date of a deadline, however a model writes it. */

import { DateTime } from "luxon";

import { best } from "../lists.ts";
import { unquoted } from "./citations.ts";
import { endOf, unicode } from "./patterns.ts";

const { raw } = String;
const MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december";
const MONTH = raw`(?:${MONTHS}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?`;
const [DAY, YEAR] = [raw`(?:[0-2]?\d|3[01])(?:st|nd|rd|th)?\b`, raw`(?:,? \d{4}\b)?`];
const WEEKDAY = "(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*";
const NUMBERS = raw`(?:1[3-9]|[23]\d)[./]\d\d?[./]\d{4}|\d\d?/(?:1[3-9]|[23]\d)/\d{4}`; // 03/04/2026 is anyone's guess
const IN_WORDS = raw`${DAY}(?: of)? ${MONTH}${YEAR}|${MONTH} ${DAY}${YEAR}|${DAY}-${MONTH}-\d{4}`;
const WRITTEN = raw`(?<iso>\d{4}[-/]\d\d?[-/]\d\d?)|${NUMBERS}|${IN_WORDS}`;
const NEAR = raw`(?:today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b(?!['’])`;
const DATE = unicode(
  raw`\b(?:(?:due|by|on):? ){0,2}(?:${WEEKDAY},? )?(?:(?<written>${WRITTEN})|(?<near>${NEAR}))` +
    raw`(?:(?:T|,? (?:at |by )?)(?<time>\d\d?:\d\d)(?::\d\d)?(?:Z|[+-]\d\d:\d\d)?)?(?: \(${WEEKDAY}\))?`,
  "gi",
);
const FORMATS = ["yyyy M d", "d M yyyy", "M d yyyy", "d MMM yyyy", "MMM d yyyy"];
const IN_ENGLISH = { locale: "en", zone: "utc" };
const SEPARATOR = /^\s*(?:[:,|—–-]\s*|$)/;
// Words with which a mail can set a date and never write its number.
const RELATIVE = unicode(
  raw`\b(?:${WEEKDAY}|to(?:day|night|morrow)|days?|weeks?|weekend|hours?|eo[dwm]|cob|noon|end of)\b`,
  "i",
);

/** The words, less the date if it leads them, and the date. One inside a quoted subject does not count. */
export function takeDate(words: string, day: DateTime): { words: string; due?: string } {
  const today = DateTime.utc(day.year, day.month, day.day); // where every day is as long as any other
  const dates = [...unquoted(words, "_").matchAll(DATE)].flatMap((found) => {
    const { written = "", iso, near, time } = found.groups!;
    const due = (near ? upcoming(near.toLowerCase(), today) : nearest(written, today))?.toISODate();
    return due ? { due, iso, near, time, leads: found.index === 0, rest: words.slice(endOf(found)) } : [];
  });
  // The one that leads comes first. "Today" is often just a remark, so it comes last.
  const chosen = best(dates, ({ leads, near, iso }) => [leads, !near, Boolean(iso)]);
  if (!chosen) return { words };
  const { due, iso, time, leads, rest } = chosen;
  if (!leads || !(iso || SEPARATOR.test(rest))) return { words, due };
  const what = rest.replace(SEPARATOR, "").trim();
  return { words: time && time !== "00:00" ? `${time}, ${what}` : what, due };
}

/** Whether a mail has anything that this date might have been worked out from. */
export function couldMean(text: string, due: string): boolean {
  return new RegExp(raw`(?<!\d)0?${DateTime.fromISO(due).day}(?!\d)`).test(text) || RELATIVE.test(text);
}

/** Today, tomorrow, or the next such weekday. */
function upcoming(name: string, today: DateTime): DateTime | undefined {
  const week = Array.from({ length: 7 }, (_, days) => today.plus({ days }));
  if (name === "today" || name === "tomorrow") return week[name === "today" ? 0 : 1];
  return week.find((day) => day.toFormat("cccc").toLowerCase() === name);
}

/** With no year, the nearest one. */
function nearest(written: string, today: DateTime): DateTime | undefined {
  const fields = written.match(/\d+|(?<![a-z])[a-z]{3}/gi)!; // "12th of March" is 12 and Mar
  const readings = fields.length === 3 ? [fields] : [0, 1, -1].map((step) => [...fields, today.year + step]);
  const days = readings
    .flatMap((reading) => FORMATS.map((format) => DateTime.fromFormat(reading.join(" "), format, IN_ENGLISH)))
    .filter((day) => day.isValid);
  return best(days, (day) => [-Math.abs(day.toMillis() - today.toMillis())]);
}
