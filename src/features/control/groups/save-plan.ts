// Saves a plan, the further tasks of a repeat, or one task that joins.

import { type Caller, mayControl, mayUse } from "../../../core/config/caller.ts";
import { branchNameOf, uuidOf } from "../../../core/ids.ts";
import { defaultsIn, without } from "../../../core/plan/expand.ts";
import { isPlan } from "../../../core/plan/group.ts";
import {
  countedIn,
  groupRecord,
  openedFor,
  raisesIn,
  sizeProblem,
  takenMeanwhile,
} from "../../../core/plan/record.ts";
import { withGroup } from "../../../core/plan/settle.ts";
import { invalid, must, Refusal, refuse } from "../../../core/refusal.ts";
import { inputSchema } from "../../../core/task/input.ts";
import type { SubmitRequest } from "../../../core/task/requests.ts";
import { idOf } from "../../../core/task/state.ts";
import { type Task, withAccount } from "../../../core/task/task.ts";
import type { Context } from "../../../engine/context.ts";
import { commitMembers, commitNewGroup, raiseAll } from "../../../engine/groups/commit.ts";
import { ask, UNREACHABLE } from "../../../engine/machines/ask.ts";
import { findDirectory } from "../../../engine/project/find-directory.ts";
import { realDirectory } from "../../../platform/paths.ts";
import { Batch, type PlanCheckout } from "./batch.ts";
import type { Part } from "./outline.ts";

export interface Saved {
  group: Task;
  /** The tasks that this submit brought. */
  added: Task[];
  isChanged: boolean;
  notices: string[];
}

function planConflict(plan: Task, request: SubmitRequest): Refusal | undefined {
  const { input, worktree } = plan.taskyard;
  if (!isPlan(plan)) return takenMeanwhile(idOf(plan));
  const { prompt, repo, cwd = ".", branch = branchNameOf(request.id), base = worktree?.base } = request;
  const isSame = {
    prompt: prompt === plan.payload.description,
    repo: repo === input?.repo,
    cwd: repo !== undefined || realDirectory(cwd) === input?.cwd,
    branch: !worktree || branch === worktree.branch,
    base: !worktree || base === worktree.base,
  };
  const fields = Object.entries(isSame).flatMap(([field, same]) => (same ? [] : field));
  if (fields.length === 0) return undefined;
  const where = isSame.cwd ? "" : ` It works in ${input?.cwd}.`;
  return new Refusal(
    "conflict",
    `Plan ${idOf(plan)} exists with another ${fields.join(", ")}.${where} Choose a new id.`,
  );
}

function checkoutOf(plan: Task, { branch, base }: Partial<SubmitRequest> = {}): PlanCheckout {
  const { input, repository, worktree } = plan.taskyard;
  return {
    plan: idOf(plan),
    cwd: input?.cwd ?? ".",
    repository: input?.repo ?? repository,
    branch: worktree?.branch ?? branch ?? branchNameOf(idOf(plan)),
    from: input?.repo && (worktree?.base ?? base),
  };
}

async function newPlan(context: Context, caller: Caller, request: SubmitRequest): Promise<Task> {
  const { id, prompt, repo, base, branch, start, max_parallel, max_cost_usd, max_tokens } = request;
  if (repo && request.cwd) throw invalid("Give repo or cwd, not both.");
  if (repo && !base) throw invalid("repo needs base: the branch that the plan starts from and merges into.");
  if (branch && caller.kind === "agent")
    throw new Refusal(
      "forbidden",
      `Only the operator or a lead may choose the branch, and this is ${caller.name}.`,
    );
  refuse(mayUse(caller, { cwd: request.cwd, repo }));
  const cwd = repo ? "." : realDirectory(request.cwd ?? ".");
  const repository =
    repo ?? (caller.grants?.length === 0 ? undefined : (await findDirectory(context, cwd)).repository);
  const { priority, runs_on, timeout_s } = request;
  const input = inputSchema.parse({ cwd, repo, priority, runs_on, timeout_s, max_cost_usd, max_tokens });
  const defaults = without(defaultsIn(request), ["cwd", "repo"]);
  const group = { kind: "plan", size: 0, max_parallel, first_max_parallel: max_parallel, defaults } as const;
  const standing = { caller, repository, status: start ? "in-progress" : "approved" } as const;
  return groupRecord({ id, prompt, input }, group, standing, await context.store.now());
}

/** What makes a plan's record hold its branch. It comes last, since it makes that branch. */
async function branchFor(
  context: Context,
  plan: Task,
  batch: Batch,
  wanted: { branch: string; base?: string },
) {
  const { input, repository, worktree } = plan.taskyard;
  const taskBranches = [...batch.drafts.values()].flatMap(({ taskyard }) => taskyard.worktree?.branch ?? []);
  if (taskBranches.length === 0 || !input || !repository) return (same: Task) => same;
  const { branch, base: asked = batch.projectBase } = worktree ?? wanted;
  // A clone's branch is made by the first runner that needs it.
  const home = input.repo ? undefined : (await findDirectory(context, input.cwd)).home;
  const opened = input.repo
    ? { base: asked ?? "" }
    : await ask(context, home, "openPlanBranch", { repository, branch, base: asked, taskBranches });
  if (opened === UNREACHABLE)
    throw new Refusal("blocked", `The runner that has ${repository} went out of contact. Submit again.`);
  const { base, ...origin } = opened;
  return (task: Task) =>
    worktree
      ? task
      : withGroup(withAccount(task, { worktree: { path: "", branch, base } }), { ...origin, home });
}

/** Everything up to the first write. `request` is absent for a task that joins. */
export async function preparePlan(
  context: Context,
  caller: Caller,
  id: string,
  parts: Part[],
  request?: SubmitRequest,
) {
  const stored = await context.store.get(uuidOf(id));
  if (stored && request) refuse(planConflict(stored, request));
  const plan = stored ?? (await newPlan(context, caller, request as SubmitRequest));
  const raises = stored && request ? must(raisesIn(stored, request)) : {};
  const planCheckout = checkoutOf(plan, request);
  const batch = await new Batch(context, caller, plan.taskyard.group?.size ?? 0, planCheckout).add(parts);
  const added = [...batch.drafts.values()];
  refuse(sizeProblem(plan, added));
  if (added.length > 0) refuse(mayControl(caller, plan));
  return { plan, isNew: !stored, planCheckout, batch, added, raises };
}

/** Call it inside `amongIds`. The members are committed, and yet to be written. */
export async function savePlan(
  context: Context,
  caller: Caller,
  id: string,
  parts: Part[],
  request?: SubmitRequest,
) {
  const { plan, isNew, planCheckout, batch, added, raises } = await preparePlan(
    context,
    caller,
    id,
    parts,
    request,
  );
  const isRaised = await raiseAll(context, caller, new Map([[plan.id, raises], ...batch.raises]));
  const saved = { added, isChanged: isRaised || added.length > 0, notices: [...batch.notices] };
  if (added.length === 0) return { ...saved, group: plan } satisfies Saved;

  const withBranch = await branchFor(context, plan, batch, {
    branch: planCheckout.branch,
    base: request?.base,
  });
  const grown = (current: Task) =>
    withGroup(withBranch(current), { tasks: (current.taskyard.group?.tasks ?? 0) + countedIn(added) });
  const group = isNew
    ? await commitNewGroup(context, grown(plan), added)
    : await commitMembers(context, plan.id, added, (current, now) =>
        grown(must(openedFor(current, added, caller.name, now))),
      );
  return { ...saved, group } satisfies Saved;
}
