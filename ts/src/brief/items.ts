/** Each kind of item, made from its source. Only the words about a message are a model's. */

import type { DateTime } from "luxon";

import type { Event, Message, Task } from "../sources/records.ts";
import { eventView, sentAt, short, taskView } from "../sources/views.ts";
import { oneLine, squeezed } from "../text.ts";
import type { Item } from "./index.ts";

/** The name and the address in "Name <address>". A bare address is both. */
export function mailbox(sender: string): { name: string; address: string } {
  const before = sender.split("<")[0]!.trim();
  const address = /<([^>]+)/.exec(sender)?.[1]?.trim() ?? before;
  const name = /^"(.*)"$/.exec(before)?.[1]?.replace(/\\(["\\])/g, "$1") ?? before;
  return { name: squeezed(name.replace(/[()]/g, " ")) || address, address };
}

export function senderOf(message: Message): string {
  return mailbox(short(message.sender)).name || "an unknown sender";
}

export function subjectOf(message: Message): string {
  return short(message.subject) || "(no subject)";
}

export function forRequest(message: Message, ask: string, reply = ""): Item {
  const text = ask ? `${label(message)}: ${ask}` : label(message);
  return { ...about(message, withReply(text, reply)), reply: oneLine(reply) };
}

export function forDeadline(message: Message, what: string, due?: string): Item {
  const text = what ? `${what} (${label(message)})` : label(message);
  return { ...about(message, withDate(text, due)), due };
}

export function forEvent(event: Event, others: Event[], today: DateTime): Item {
  const { title, location, start, clashes_with: clashes } = eventView(event, others);
  const clock = (moment: DateTime) =>
    moment.toFormat(moment.toISODate() === today.toISODate() ? "HH:mm" : "yyyy-MM-dd HH:mm");
  const ends = new Set([clock(event.start), clock(event.end)]); // a reminder has no length
  let text = `${event.allDay ? "All day" : [...ends].join("–")} ${title}`;
  if (location) text += ` (${location})`;
  if (clashes.length) text += `. Clashes with ${clashes.join(", ")}`;
  return { text, cites: [], source: "calendar", subject: title, date: start };
}

export function forTask(task: Task, today: DateTime): Item {
  const { id, title, due, priority } = taskView(task);
  const details = [due && whenDue(due, today.toISODate()!), priority && `${priority} priority`].filter(
    Boolean,
  );
  const text = details.length ? `${title} (${details.join(", ")})` : title;
  return { text, cites: [id], source: "tasks", subject: title, due: due ?? undefined };
}

/** A model's line that has nothing behind it. */
export function unsourced(words: string, invented: string[]): Item {
  const warning = invented.length ? `cites ${invented.join(", ")}, which does not exist` : "cites no message";
  return { text: oneLine(words), cites: [], warning: oneLine(warning), invented };
}

export function withReply(text: string, reply?: string): string {
  return reply ? `${text} Suggested reply: ${reply}` : text;
}

export function withDate(text: string, due?: string): string {
  return due ? `${due}: ${text}` : text;
}

function whenDue(due: string, today: string): string {
  if (due === today) return "due today";
  return due < today ? `overdue since ${due}` : `due ${due}`;
}

function label(message: Message): string {
  return `${senderOf(message)}, “${subjectOf(message)}”`;
}

function about(message: Message, text: string): Item {
  return {
    text: oneLine(text),
    cites: [message.id],
    source: "inbox",
    sender: senderOf(message),
    subject: subjectOf(message),
    date: sentAt(message),
  };
}
