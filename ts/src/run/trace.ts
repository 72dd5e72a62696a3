/** The tool calls of a run, and how much of what they returned reached a model. */

import type { Leg, Watcher } from "./legs.ts";

interface SeenEvent {
  start: string;
  title: string;
}

interface Page {
  messages?: { id: string }[];
  events?: SeenEvent[];
  tasks?: { id: string }[];
}

export class Trace {
  readonly calls: { tool: string; args: Record<string, unknown> }[] = [];
  // What reached a model: the sources, even if they were empty, and the things in them.
  readonly opened = new Set<string>();
  readonly messages = new Set<string>(); // by id
  readonly tasks = new Set<string>(); // by id
  private readonly events: SeenEvent[] = [];

  constructor(private readonly tell: Watcher) {}

  record(leg: Leg, tool: string, args: unknown): void {
    this.calls.push({ tool, args: args as Record<string, unknown> });
    this.tell(leg, "call", `${tool} ${JSON.stringify(args)}`);
  }

  /** Take note of the tool results in a request. */
  delivered(results: string[]): void {
    for (const { messages, events, tasks } of results.map(pageIn)) {
      if (messages) this.opened.add("inbox");
      if (events) this.opened.add("calendar");
      if (tasks) this.opened.add("tasks");
      messages?.forEach(({ id }) => this.messages.add(id));
      events?.forEach((event) => this.events.push(event));
      tasks?.forEach(({ id }) => this.tasks.add(id));
    }
  }

  /** An event has no id. */
  saw({ start, title }: SeenEvent): boolean {
    return this.events.some((event) => event.start === start && event.title === title);
  }
}

function pageIn(result: string): Page {
  try {
    // An envelope is one line. The harness may add notes of its own below it.
    return (JSON.parse(result.split("\n")[0]!) as { data?: Page }).data ?? {};
  } catch {
    return {}; // one that the harness has cut counts for nothing
  }
}
