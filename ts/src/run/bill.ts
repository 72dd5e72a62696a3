/** What a run has spent, leg by leg, and the budget that it is held to. */

import { sum } from "../lists.ts";
import * as failures from "./failures.ts";
import { Leg, LegFailed, type Watcher } from "./legs.ts";

export class Bill {
  readonly legs: Leg[] = [];
  began = performance.now();

  constructor(
    private readonly budget: number, // dollars, for all legs together
    private readonly tell: Watcher,
    private readonly stopped: AbortSignal,
  ) {}

  get seconds(): number {
    return Math.round(performance.now() - this.began) / 1000;
  }

  get left(): number {
    return this.budget - sum(this.legs, (leg) => leg.cost_usd ?? 0);
  }

  /** Open a leg's account, and record how it ends. */
  async leg<T>(name: string, model: string, work: (leg: Leg) => Promise<T>): Promise<T> {
    this.stopped.throwIfAborted();
    const hopeless = failures.hopeless(this.legs);
    if (hopeless) throw hopeless;
    const leg = new Leg(name, model, this.seconds);
    this.legs.push(leg);
    this.tell(leg, "start");
    try {
      return await work(leg);
    } catch (error) {
      if (error instanceof LegFailed) [leg.error, leg.problem] = [error.code, error.message];
      else leg.error = this.stopped.aborted ? "interrupted" : "failed";
      throw error;
    } finally {
      leg.seconds = Number((this.seconds - leg.started).toFixed(3));
      this.tell(leg, "end");
    }
  }
}
