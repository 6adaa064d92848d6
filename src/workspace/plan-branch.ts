// The branch on which a plan's tasks land.
import { patchFor } from "./changes/patch.ts";
import { type DiffOptions, selectChanges } from "./changes/task-diff.ts";
import { askGit, git, privateObjects, tipOf, withScratch } from "./git.ts";
import { requireBranchName, requireFree, resolveBase } from "./repository.ts";
import { compareCommits } from "./status.ts";
import type { InRepository } from "./workplace.ts";

export interface PlanBranch {
  repository: string;
  branch: string;
  base: string;
}

export interface BranchOrder extends Omit<PlanBranch, "base"> {
  /** Default: the branch that is checked out. */
  base?: string;
  /** Those that its new tasks will take. */
  taskBranches: string[];
}

const forkOf = async ({ repository, base }: PlanBranch, tip: string) =>
  askGit(repository, ["merge-base", `refs/heads/${base}`, tip]).catch(() => undefined);

/** Makes the branch if it is missing, once nothing is left to refuse. `fork` is where it leaves the base. */
export async function openPlanBranch(order: BranchOrder): Promise<{ base: string; fork?: string }> {
  const { repository, branch, taskBranches } = order;
  await requireBranchName(repository, "branch", branch);
  const base = await resolveBase(repository, order.base);
  const existing = await tipOf(repository, branch);
  await requireFree(repository, existing ? taskBranches : [branch, ...taskBranches]);
  if (existing) return { base, fork: await forkOf({ repository, branch, base }, existing) };
  const fork = await tipOf(repository, base);
  await git(repository, [
    "update-ref",
    "-m",
    `taskyard: from ${base}`,
    `refs/heads/${branch}`,
    fork ?? "",
    "",
  ]);
  return { base, fork };
}

/** Undefined once the branch has been deleted. */
export async function planTip(plan: PlanBranch): Promise<{ tip: string; fork?: string } | undefined> {
  const tip = await tipOf(plan.repository, plan.branch);
  return tip ? { tip, fork: await forkOf(plan, tip) } : undefined;
}

export interface BranchRange extends Pick<DiffOptions, "path" | "stat"> {
  from: string;
  to: string;
}

export async function diffBetween(place: InRepository, { from, to, path, stat }: BranchRange) {
  const all = await compareCommits(place.repository, from, to);
  return withScratch(async (folder) => {
    const objects = privateObjects(place.repository, folder);
    const { changes, files } = await selectChanges(place, all, { path, stat }, objects);
    return { files, text: stat ? "" : await patchFor(place.repository, changes, objects) };
  });
}
