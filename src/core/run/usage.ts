import type { Usage } from "../task/account.ts";
import { termsOf } from "../task/state.ts";
import type { Task } from "../task/task.ts";

/** What nobody reported stays absent: it is not known to be 0. */
export function totalUsage(usages: (Usage | undefined)[]): Usage {
  const sum = (field: keyof Usage) => {
    const known = usages.flatMap((usage) => usage?.[field] ?? []);
    return known.length > 0 ? Number(known.reduce((a, b) => a + b).toFixed(9)) : undefined;
  };
  return {
    input_tokens: sum("input_tokens"),
    output_tokens: sum("output_tokens"),
    cost_usd: sum("cost_usd"),
  };
}

export const tokensOf = (usage: Usage): number => (usage.input_tokens ?? 0) + (usage.output_tokens ?? 0);

/** Of each run and each review. */
export const usagesOf = ({ taskyard: { runs, reviews = [] } }: Task): (Usage | undefined)[] =>
  [...runs, ...reviews].map(({ usage }) => usage);

export interface Budget {
  max_cost_usd?: number;
  max_tokens?: number;
}

/** What the next run may spend. */
export function budgetLeft(task: Task): Budget {
  const { max_cost_usd, max_tokens } = termsOf(task) ?? {};
  const spent = totalUsage(usagesOf(task));
  return {
    max_cost_usd: max_cost_usd && Number((max_cost_usd - (spent.cost_usd ?? 0)).toFixed(9)),
    max_tokens: max_tokens && max_tokens - tokensOf(spent),
  };
}

/** The first limit of which nothing is left. */
export const spentLimit = (left: Budget): keyof Budget | undefined =>
  (["max_cost_usd", "max_tokens"] as const).find((limit) => (left[limit] ?? 1) <= 0);

export const spentBudget = (task: Task): keyof Budget | undefined => spentLimit(budgetLeft(task));

export function exceeded(budget: Budget, usage: Usage): keyof Budget | undefined {
  if ((usage.cost_usd ?? 0) > (budget.max_cost_usd ?? Infinity)) return "max_cost_usd";
  return tokensOf(usage) > (budget.max_tokens ?? Infinity) ? "max_tokens" : undefined;
}

/** Says what a run's backend left unreported, since an absent figure is not 0. */
export function usageNote(task: Task, usage: Usage | undefined): string | undefined {
  const hasTokens = usage?.input_tokens !== undefined || usage?.output_tokens !== undefined;
  if (hasTokens && usage?.cost_usd !== undefined) return undefined;
  const { max_cost_usd, max_tokens } = termsOf(task) ?? {};
  const idle = [
    max_cost_usd && usage?.cost_usd === undefined && "max_cost_usd",
    max_tokens && !hasTokens && "max_tokens",
  ].filter(Boolean);
  const missing = !usage ? "usage" : hasTokens ? "cost" : "tokens";
  return `The backend reported no ${missing}${idle.length > 0 ? `, so ${idle.join(" and ")} could not be applied` : ""}.`;
}
