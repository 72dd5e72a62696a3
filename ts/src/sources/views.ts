/** What a model is shown of a message, an event or a task: what helps triage, at a bounded size. */

import { grouped, oneLine, visible } from "../text.ts";
import type { Event, Message, Task } from "./records.ts";

const MAX_BODY = 8_000;
export const MAX_FIELD = 300;
const MAX_CLASHES = 3;
const DAY = "yyyy-MM-dd";
const MOMENT = "yyyy-MM-dd'T'HH:mm:ssZZ";

export function messageView(message: Message): object {
  return {
    id: message.id,
    from: short(message.sender),
    to: short(message.to),
    date: sentAt(message) ?? null,
    subject: short(message.subject),
    body: cut(visible(message.body), MAX_BODY),
    cc: short(message.cc) || undefined, // JSON leaves out what is undefined
    answered: message.answered,
  };
}

export function sentAt(message: Message): string | undefined {
  return message.date?.toFormat(MOMENT);
}

/** Code finds its clashes among the day's `events`. Comparing times is no job for a model. */
export function eventView(event: Event, events: Event[] = []) {
  const clash = (a: Event, b: Event) =>
    a !== b && !a.allDay && !b.allDay && a.start < b.end && b.start < a.end;
  return {
    title: short(event.title),
    start: event.start.toFormat(event.allDay ? DAY : MOMENT),
    end: event.end.toFormat(event.allDay ? DAY : MOMENT),
    all_day: event.allDay,
    location: short(event.location),
    clashes_with: events
      .filter((other) => clash(event, other))
      .slice(0, MAX_CLASHES)
      .map((other) => short(other.title)),
  };
}

export function taskView(task: Task) {
  return {
    id: task.id,
    title: short(task.title),
    due: task.due?.toFormat(DAY) ?? null,
    priority: task.priority && short(task.priority),
  };
}

export function short(text: string): string {
  return cut(oneLine(text), MAX_FIELD);
}

/** Keep the end as well as the start: a long mail often asks its question last. */
function cut(text: string, limit: number): string {
  const letters = Array.from(text); // slicing the string itself could split an emoji
  if (letters.length <= limit) return text;
  const tail = Math.floor(limit / 4);
  const [start, end] = [letters.slice(0, limit - tail).join(""), letters.slice(-tail).join("")];
  return `${start} [cut: ${grouped(letters.length - limit)} characters] ${end}`;
}
