/** The processes that a run starts. None of them outlives it. */

import type { ChildProcess } from "node:child_process";
import { addAbortListener } from "node:events";

export class Processes {
  private readonly stopper = new AbortController();
  private readonly exits: Promise<unknown>[] = [];
  readonly stopped = this.stopper.signal;

  /** The process is killed when the run stops or `timer` fires. */
  own<T extends ChildProcess>(child: T, timer?: AbortSignal): T {
    child.on("error", () => {}); // the caller sees it as a missing answer
    // It never started. Killing it, as spawn's `signal` option would, can hit our whole process group.
    if (child.pid === undefined) return child;
    for (const signal of [this.stopped, timer])
      if (signal) addAbortListener(signal, () => child.kill("SIGKILL"));
    this.exits.push(new Promise((resolve) => child.once("exit", resolve)));
    return child;
  }

  /** Kill them all, and wait until they have gone. */
  async stop(): Promise<void> {
    this.stopper.abort();
    await Promise.all(this.exits);
  }
}
