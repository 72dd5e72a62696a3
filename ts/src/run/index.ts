/** One run, made of parts that can each be passed alone: settings, sources, processes, bill, trace. */

import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { DateTime } from "luxon";

import type { Settings } from "../settings.ts";
import { load, type Sources } from "../sources/index.ts";
import { Bill } from "./bill.ts";
import { openEndpoint } from "./endpoint.ts";
import type { Leg, Watcher } from "./legs.ts";
import { Processes } from "./processes.ts";
import { Trace } from "./trace.ts";

export class Run {
  readonly id = `${DateTime.now().toFormat("yyyyMMdd-HHmmss")}-${randomBytes(2).toString("hex")}`;
  readonly processes = new Processes();
  readonly sources: Sources;
  readonly bill: Bill;
  readonly trace: Trace;
  env: NodeJS.ProcessEnv = {}; // the harness's, which says where requests go
  folder = ""; // private, for the harness's transcripts
  reports: Record<string, string> = {}; // paid for, so shown even if the run then fails

  constructor(
    readonly settings: Settings,
    watch: Watcher,
  ) {
    this.sources = load(settings);
    this.bill = new Bill(settings.budget, watch, this.processes.stopped);
    this.trace = new Trace(watch);
  }

  /** Open the endpoint and do the work. However that ends, leave no process and no transcript behind. */
  async start<T>(work: () => Promise<T>): Promise<T> {
    this.folder = mkdtempSync(join(tmpdir(), "dayflow-"));
    try {
      mkdirSync(join(this.folder, "empty"));
      this.env = await openEndpoint(this.settings, this.processes);
      this.bill.began = performance.now();
      return await work();
    } finally {
      await this.processes.stop();
      rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  leg<T>(name: string, model: string, work: (leg: Leg) => Promise<T>): Promise<T> {
    return this.bill.leg(name, model, work);
  }
}
