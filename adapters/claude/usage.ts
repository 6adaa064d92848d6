import * as z from "zod";
import { report, type Usage } from "../shared/protocol.ts";
import { addUsage, NO_USAGE } from "../shared/usage.ts";

const count = z.number().catch(0);

// Claude counts cached input apart; the other CLIs include it.
export const messageUsage = z
  .object({
    input_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
    output_tokens: count,
  })
  .transform((usage) => ({
    input_tokens: usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
    output_tokens: usage.output_tokens,
  }));

export const modelUsage = z.record(
  z.string(),
  z
    .object({
      inputTokens: count,
      cacheCreationInputTokens: count,
      cacheReadInputTokens: count,
      outputTokens: count,
      costUSD: count,
    })
    .transform((usage) => ({
      input_tokens: usage.inputTokens + usage.cacheCreationInputTokens + usage.cacheReadInputTokens,
      output_tokens: usage.outputTokens,
      cost_usd: usage.costUSD,
    })),
);

/** Counts tokens message by message, until a result gives the exact figures and the cost. */
export class Meter {
  private settled = NO_USAGE;
  /** By id, since each block of a message repeats that message's usage. */
  private readonly messages = new Map<string, Usage>();

  message(id: string, usage: Usage) {
    this.messages.set(id, usage);
    report.usage([...this.messages.values()].reduce(addUsage, this.settled));
  }

  result(byModel: Record<string, Usage>) {
    this.messages.clear();
    this.settled = Object.values(byModel).reduce(addUsage, this.settled);
    report.usage(this.settled);
  }
}
