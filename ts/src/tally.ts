/** Reads the harness's stream of messages, and keeps a leg's account from it. */

import type {
  ModelUsage,
  SDKAssistantMessage,
  SDKMessage,
  SDKResultMessage,
} from "@anthropic-ai/claude-agent-sdk";
import { calcPrice } from "@pydantic/genai-prices";

import { type Leg, sum, totalCost } from "./legs.ts";
import type { Run } from "./run.ts";

const TOKEN_FIELDS = ["input_tokens", "cache_write_tokens", "cache_read_tokens", "output_tokens"] as const;

type Bill = Pick<Leg, (typeof TOKEN_FIELDS)[number] | "cost_usd">;
type Reply = SDKAssistantMessage["message"];

export class Tally {
  result?: SDKResultMessage;
  text = ""; // of the latest reply
  stopReason: string | null = null;
  private replies: Pick<Reply, "id" | "usage">[] = [];
  private unsent: string[] = []; // tool results that await the next request

  constructor(
    readonly run: Run,
    readonly leg: Leg,
  ) {}

  async read(messages: AsyncIterable<SDKMessage>): Promise<void> {
    for await (const message of messages) {
      if (message.type === "stream_event" && message.event.type === "message_start") {
        this.newReply(message.event.message);
      } else if (message.type === "stream_event" && message.event.type === "message_delta") {
        const known = Object.entries(message.event.usage).filter(([, value]) => value);
        Object.assign(this.replies.at(-1)?.usage ?? {}, Object.fromEntries(known));
        this.stopReason = message.event.delta.stop_reason;
      } else if (message.type === "assistant" && !message.error) {
        // After a broken stream, the harness asks again without one.
        if (!this.replies.some(({ id }) => id === message.message.id)) this.newReply(message.message);
        this.text += textOf(message.message.content);
        this.leg.tool_calls += message.message.content.filter(({ type }) => type === "tool_use").length;
      } else if (message.type === "user" && typeof message.message.content !== "string") {
        for (const block of message.message.content)
          if (block.type === "tool_result") this.unsent.push(textOf(block.content));
      } else if (message.type === "result") {
        this.result = message;
      }
    }
  }

  /** Take the harness's bill if it is whole. It is not after a crash, a time-out or a broken stream. */
  settle(): void {
    // `modelUsage`, because the result's `usage` misses the last request of a budget stop.
    const billed = Object.values(this.result?.modelUsage ?? {}).map(fromHarness);
    const streamed = this.replies.map(({ usage }) => atListPrices(this.leg.model, usage));
    const tokens = (bills: Bill[]) => sum(bills, (bill) => sum(TOKEN_FIELDS, (name) => bill[name]));
    const bills = tokens(streamed) > tokens(billed) ? streamed : billed;
    for (const name of TOKEN_FIELDS) this.leg[name] += sum(bills, (bill) => bill[name]);
    this.leg.cost_usd = totalCost([this.leg, ...bills]);
  }

  private newReply({ id, usage }: Reply): void {
    this.replies.push({ id, usage: { ...usage } });
    [this.text, this.stopReason] = ["", null];
    this.leg.turns += 1;
    this.run.delivered(this.unsent.splice(0));
  }
}

function textOf(content: string | readonly { type: string; text?: string }[] = []): string {
  return typeof content === "string" ? content : content.map((block) => block.text ?? "").join("");
}

function fromHarness(model: ModelUsage): Bill {
  return {
    input_tokens: model.inputTokens,
    cache_write_tokens: model.cacheCreationInputTokens,
    cache_read_tokens: model.cacheReadInputTokens,
    output_tokens: model.outputTokens,
    cost_usd: model.costBasis === "unknown" ? null : model.costUSD, // for an unknown model it guesses
  };
}

function atListPrices(model: string, usage: Reply["usage"]): Bill {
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
