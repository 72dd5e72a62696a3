/** One run: its settings, its sources, its endpoint, and the record of what it did and spent. */

import type { ChildProcess } from "node:child_process";
import { randomBytes } from "node:crypto";
import { addAbortListener } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { DateTime } from "luxon";

import type { Settings } from "./config.ts";
import { openEndpoint } from "./endpoint.ts";
import { Leg, LegFailed, sum } from "./legs.ts";
import { load, type Sources } from "./sources/index.ts";

export type Watcher = (leg: Leg, event: "start" | "call" | "end", detail?: string) => void;

export class Run {
  readonly id = `${DateTime.now().toFormat("yyyyMMdd-HHmmss")}-${randomBytes(2).toString("hex")}`;
  readonly sources: Sources;
  env: NodeJS.ProcessEnv = {}; // the harness's, which says where requests go
  folder = ""; // private, for the harness's transcripts

  readonly legs: Leg[] = [];
  readonly calls: { tool: string; args: Record<string, unknown> }[] = [];
  readonly seen = new Set<string>(); // ids of the messages that reached a model
  reports: Record<string, string> = {}; // paid for, so shown even if the run then fails

  private began = performance.now();
  private readonly stopper = new AbortController();
  private readonly exits: Promise<unknown>[] = [];
  readonly stopped = this.stopper.signal;

  constructor(
    readonly settings: Settings,
    private readonly watch: Watcher,
  ) {
    this.sources = load(settings);
  }

  get seconds(): number {
    return Math.round(performance.now() - this.began) / 1000;
  }

  get budgetLeft(): number {
    return this.settings.budget - sum(this.legs, (leg) => leg.cost_usd ?? 0);
  }

  /** Open the endpoint and do the work. However that ends, leave no process and no transcript behind. */
  async start<T>(work: () => Promise<T>): Promise<T> {
    this.folder = mkdtempSync(join(tmpdir(), "dayflow-"));
    try {
      mkdirSync(join(this.folder, "empty"));
      this.env = await openEndpoint(this);
      this.began = performance.now();
      return await work();
    } finally {
      this.stop();
      await Promise.all(this.exits);
      rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** End every process that this run owns. */
  stop(): void {
    this.stopper.abort();
  }

  /** The process is killed when the run stops or `timer` fires, and the run is not over until it has gone. */
  own<T extends ChildProcess>(child: T, timer?: AbortSignal): T {
    child.on("error", () => {}); // the caller sees it as a missing answer
    // It never started. Killing it, as spawn's `signal` option would, can hit our whole process group.
    if (child.pid === undefined) return child;
    for (const signal of [this.stopped, timer])
      if (signal) addAbortListener(signal, () => child.kill("SIGKILL"));
    this.exits.push(new Promise((resolve) => child.once("exit", resolve)));
    return child;
  }

  /** Open a leg's account, and record how it ends. */
  async leg<T>(name: string, model: string, work: (leg: Leg) => Promise<T>): Promise<T> {
    this.stopped.throwIfAborted();
    const leg = new Leg(name, model, this.seconds);
    this.legs.push(leg);
    this.watch(leg, "start");
    try {
      return await work(leg);
    } catch (error) {
      if (error instanceof LegFailed) [leg.error, leg.problem] = [error.code, error.message];
      else leg.error = this.stopped.aborted ? "interrupted" : "failed";
      throw error;
    } finally {
      leg.seconds = Number((this.seconds - leg.started).toFixed(3));
      this.watch(leg, "end");
    }
  }

  recordCall(leg: Leg, tool: string, args: unknown): void {
    this.calls.push({ tool, args: args as Record<string, unknown> });
    this.watch(leg, "call", `${tool} ${JSON.stringify(args)}`);
  }

  /** Note the messages in the tool results that a model was sent. */
  delivered(results: string[]): void {
    for (const result of results) {
      try {
        // An envelope is one line. The harness may add notes of its own below it.
        const { data } = JSON.parse(result.split("\n")[0]!) as { data?: { messages?: { id: string }[] } };
        for (const { id } of data?.messages ?? []) this.seen.add(id);
      } catch {
        // A cut result counts for none.
      }
    }
  }
}
