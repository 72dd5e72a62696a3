/** Reads the harness's stream of messages, and keeps a leg's account from it. */

import type {
  ModelUsage,
  SDKAssistantMessage,
  SDKMessage,
  SDKResultMessage,
} from "@anthropic-ai/claude-agent-sdk";
import { calcPrice } from "@pydantic/genai-prices";

import { sum } from "../lists.ts";
import * as cuts from "./cuts.ts";
import { type Leg, totalCost } from "./legs.ts";
import type { Trace } from "./trace.ts";

const TOKEN_FIELDS = ["input_tokens", "cache_write_tokens", "cache_read_tokens", "output_tokens"] as const;

type Charge = Pick<Leg, (typeof TOKEN_FIELDS)[number] | "cost_usd">;
type Reply = SDKAssistantMessage["message"];

export class Stream {
  texts: string[] = []; // of each reply to the latest prompt
  stopReason: string | null = null;
  private result?: SDKResultMessage;
  private replies: Pick<Reply, "id" | "usage">[] = [];
  private unsent: string[] = []; // tool results that await the next request

  constructor(
    private readonly trace: Trace,
    readonly leg: Leg,
  ) {}

  /** Up to the next result. Not with `for await`, which would close the harness on leaving the loop. */
  async read(messages: AsyncIterator<SDKMessage, void>): Promise<SDKResultMessage> {
    for (;;) {
      const { value: message } = await messages.next();
      if (!message) throw new Error("it gave no result");
      if (message.type === "result") return (this.result = message);
      this.note(message);
    }
  }

  /** Take the harness's bill if it is whole. It is not after a crash, a time-out or a broken stream. */
  settle(): void {
    // `modelUsage`, because the result's `usage` misses the last request of a budget stop.
    const billed = Object.values(this.result?.modelUsage ?? {}).map(fromHarness);
    const streamed = this.replies.map(({ usage }) => atListPrices(this.leg.model, usage));
    const tokens = (charges: Charge[]) => sum(charges, (charge) => sum(TOKEN_FIELDS, (name) => charge[name]));
    const charges = tokens(streamed) > tokens(billed) ? streamed : billed;
    for (const name of TOKEN_FIELDS) this.leg[name] += sum(charges, (charge) => charge[name]);
    this.leg.cost_usd = totalCost([this.leg, ...charges]);
  }

  private note(message: SDKMessage): void {
    if (message.type === "stream_event" && message.event.type === "message_start") {
      this.newReply(message.event.message);
    } else if (message.type === "stream_event" && message.event.type === "message_delta") {
      const known = Object.entries(message.event.usage).filter(([, value]) => value);
      Object.assign(this.replies.at(-1)?.usage ?? {}, Object.fromEntries(known));
      this.stopReason = message.event.delta.stop_reason;
    } else if (message.type === "assistant" && !message.error) {
      // After a broken stream, the harness asks again without one.
      if (!this.replies.some(({ id }) => id === message.message.id)) this.newReply(message.message);
      for (const block of message.message.content) {
        if (block.type === "text") this.texts.push(cuts.joined(this.texts.pop() ?? "", block.text));
        if (block.type === "tool_use") this.leg.tool_calls += 1;
      }
    } else if (message.type === "user" && typeof message.message.content !== "string") {
      for (const block of message.message.content)
        if (block.type === "tool_result") this.unsent.push(textOf(block.content));
    }
  }

  private newReply({ id, usage, stop_reason }: Reply): void {
    this.replies.push({ id, usage: { ...usage } });
    if (!cuts.isCut(this.stopReason)) this.texts.push("");
    this.stopReason = stop_reason;
    this.leg.turns += 1;
    this.trace.delivered(this.unsent.splice(0));
  }
}

function textOf(content: string | readonly { type: string; text?: string }[] = []): string {
  return typeof content === "string" ? content : content.map((block) => block.text ?? "").join("");
}

function fromHarness(model: ModelUsage): Charge {
  return {
    input_tokens: model.inputTokens,
    cache_write_tokens: model.cacheCreationInputTokens,
    cache_read_tokens: model.cacheReadInputTokens,
    output_tokens: model.outputTokens,
    cost_usd: model.costBasis === "unknown" ? null : model.costUSD, // for an unknown model it guesses
  };
}

function atListPrices(model: string, usage: Reply["usage"]): Charge {
  const counts = {
    input_tokens: usage.input_tokens,
    cache_write_tokens: usage.cache_creation_input_tokens ?? 0,
    cache_read_tokens: usage.cache_read_input_tokens ?? 0,
    output_tokens: usage.output_tokens,
  };
  // This library counts cached tokens as input too.
  const input_tokens = counts.input_tokens + counts.cache_write_tokens + counts.cache_read_tokens;
  const price = calcPrice({ ...counts, input_tokens }, model, { providerId: "anthropic" });
  return { ...counts, cost_usd: price?.total_price ?? null };
}
