import type { Usage } from "./protocol.ts";

export type Totals = Required<Usage>;

export const NO_USAGE: Totals = { input_tokens: 0, output_tokens: 0, cost_usd: 0 };

export const addUsage = (totals: Totals, more: Usage): Totals => ({
  input_tokens: totals.input_tokens + (more.input_tokens ?? 0),
  output_tokens: totals.output_tokens + (more.output_tokens ?? 0),
  cost_usd: totals.cost_usd + (more.cost_usd ?? 0),
});

/** This run's share of a counter that runs over a whole session, whose last value is in the session's state. */
export function sinceLastRun(total: number, state: unknown, key: keyof Usage): number {
  const before = (state as Usage | null)?.[key];
  // A counter that is lower than before has started again.
  return typeof before === "number" && before <= total ? total - before : total;
}
