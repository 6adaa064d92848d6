// What only the machine with a plan's repository can tell.
import { Refusal } from "../../core/refusal.ts";
import type { BranchOrder, BranchRange } from "../../workspace/plan-branch.ts";
import { inWorktree } from "../../workspace/workplace.ts";
import type { Context } from "../context.ts";
import { placedHere, workplaceOf } from "../jobs/workplace.ts";

const branches = () => import("../../workspace/plan-branch.ts");
const remote = () => import("../../workspace/remote.ts");

async function planHere(context: Context, uuid: string) {
  const plan = await context.store.get(uuid);
  const place = plan && (await workplaceOf(context, placedHere(context, plan)));
  if (!place || !inWorktree(place)) throw new Refusal("not_found", `Plan ${uuid} has no branch.`);
  return place;
}

export const PLAN_QUESTIONS = {
  openPlanBranch: async (order: BranchOrder) => (await branches()).openPlanBranch(order),

  async planTip(uuid: string, context: Context) {
    const place = await planHere(context, uuid);
    if (place.worktree.remote && !(await (await remote()).fetchPlanBranch(place))) return undefined;
    return (await branches()).planTip({ ...place.worktree, repository: place.repository });
  },

  async planDiff({ uuid, ...range }: BranchRange & { uuid: string }, context: Context) {
    const place = await planHere(context, uuid);
    await (await remote()).fetchMissing(place, [range.from, range.to]);
    return (await branches()).diffBetween(place, range);
  },
};
