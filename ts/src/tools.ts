/**
 * The tools, and the one way to call them.
 *
 * `dispatch()` never throws. Whatever happens, a model gets an envelope that it can act on.
 */

import { z } from "zod";

import { ToolError } from "./errors.ts";
import type { Run } from "./run/index.ts";
import { dayIn } from "./settings.ts";
import { eventsOn, required } from "./sources/index.ts";
import { eventView, messageView, taskView } from "./sources/views.ts";

type Envelope = { ok: true; data: object } | { ok: false; error: { code: string; message: string } };

export function dispatch(run: Run, name: string, args: unknown): Envelope {
  try {
    const tool = TOOLS.find((tool) => tool.name === name);
    if (tool) return { ok: true, data: tool.call(run, args ?? {}) };
    return failure(
      "unknown_tool",
      `There is no tool '${name}'. Use one of: ${TOOLS.map((t) => t.name).join(", ")}.`,
    );
  } catch (error) {
    if (error instanceof ToolError) return failure(error.code, error.message);
    return failure("internal", `${name} failed: ${String(error)}`); // a bug should not end the conversation
  }
}

function failure(code: string, message: string): Envelope {
  return { ok: false, error: { code, message: message.slice(0, 1000) } };
}

function tool<Arguments extends z.ZodObject>(
  name: string,
  description: string,
  takes: Arguments,
  handler: (run: Run, args: z.output<Arguments>) => object,
) {
  function call(run: Run, args: unknown): object {
    const parsed = takes.safeParse(args);
    if (parsed.success) return handler(run, parsed.data);
    const problems = parsed.error.issues.map(({ path, message }) => `${path.join(".") || name}: ${message}`);
    throw new ToolError(
      "bad_arguments",
      `${problems.join("; ")}. ${name} takes ${Object.keys(takes.shape).join(", ")}.`,
    );
  }
  return { name, description, schema: schemaOf(takes), call };
}

/** Without what zod adds of its own, which tells a model nothing, at a price. */
function schemaOf(takes: z.ZodObject) {
  const { properties } = z.toJSONSchema(takes, {
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.format) delete jsonSchema.pattern;
    },
  });
  return { additionalProperties: false, properties, type: "object" as const };
}

const MAX_LIMIT = 50;
const MAX_RESULT = 40_000; // the harness swaps a result of about 50,000 characters for a 2 KB preview

const Page = z.strictObject({
  offset: z.int().min(0).default(0).describe("The next_offset of the page before"),
});

/** As many of these views as fit in one result. A count alone is no bound: mail can be long. */
function page(key: string, views: object[], offset: number, total: number): object {
  let room = MAX_RESULT - 200; // for the envelope
  const taken: object[] = [];
  for (const view of views) {
    room -= Buffer.byteLength(JSON.stringify(view)) + 1;
    if (room < 0 && taken.length) break;
    taken.push(view);
  }
  const end = offset + taken.length;
  return { [key]: taken, total, next_offset: end < total ? end : null };
}

const readInbox = tool(
  "read_inbox",
  "Read one page of the user's inbox. There is more until next_offset is null.",
  Page.extend({ limit: z.int().min(1).default(25).describe(`Messages in the page, at most ${MAX_LIMIT}`) }),
  (run, { offset, limit }) => {
    const messages = required(run.sources.inbox);
    const wanted = messages.slice(offset, offset + Math.min(limit, MAX_LIMIT));
    return page("messages", wanted.map(messageView), offset, messages.length);
  },
);

const readCalendar = tool(
  "read_calendar",
  "Read one day of the user's calendar. Each event lists those that it clashes with.",
  Page.extend({ date: z.iso.date().nullable().default(null).describe("The day to read") }),
  (run, { offset, date }) => {
    const day = date ? dayIn(run.settings.zone, date)! : run.settings.day;
    const events = eventsOn(day, required(run.sources.calendar));
    const views = events.slice(offset).map((event) => eventView(event, events));
    return page("events", views, offset, events.length);
  },
);

const readTasks = tool("read_tasks", "Read the user's open tasks.", Page, (run, { offset }) => {
  const tasks = required(run.sources.tasks).map(taskView);
  return page("tasks", tasks.slice(offset), offset, tasks.length);
});

export const TOOLS = [readCalendar, readInbox, readTasks];
