/** The inbox, the calendar and the task list, each read once, before anything is spent. */

import type { DateTime } from "luxon";

import type { Settings } from "../config.ts";
import { ToolError } from "../errors.ts";
import { readCalendar, readInbox, readTasks } from "./json_files.ts";
import type { Event } from "./records.ts";

/** What one source holds, or why it holds nothing. */
interface Source<T> {
  items: T[];
  error?: ToolError;
}

export type Sources = ReturnType<typeof load>;

export function load({ files, zone }: Settings) {
  function source<T>(kind: keyof typeof files, read: (path: string, zone: string) => T[]): Source<T> {
    if (files[kind].length) return { items: files[kind].flatMap((path) => read(path, zone)) };
    return { items: [], error: new ToolError("not_set_up", `Not set up. Name yours with --${kind}.`) };
  }
  return {
    inbox: source("inbox", readInbox),
    calendar: source("calendar", readCalendar),
    tasks: source("tasks", readTasks),
  };
}

export function required<T>(source: Source<T>): T[] {
  if (source.error) throw source.error;
  return source.items;
}

export function eventsOn(day: DateTime, events: Event[]): Event[] {
  const today = events.filter(({ start, end }) => start.hasSame(day, "day") || (start < day && day < end));
  // A meeting that is on two of the user's calendars is one meeting, not a clash.
  const distinct = new Map(today.map((event) => [JSON.stringify(event), event]));
  const rank = (event: Event) => (event.allDay ? Number.MIN_SAFE_INTEGER : event.start.toMillis());
  return [...distinct.values()].sort((a, b) => rank(a) - rank(b));
}
