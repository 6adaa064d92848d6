// Saves a plan, the further tasks of a repeat, or one task that joins.
import { type Caller, mayControl, mayUse } from "../../../core/config/caller.ts";
import { uuidOf } from "../../../core/ids.ts";
import { defaultsIn, without } from "../../../core/plan/expand.ts";
import { isPlan, isStopped } from "../../../core/plan/group.ts";
import { PLAN_TASKS_MAX } from "../../../core/plan/limits.ts";
import { groupRecord, type Limits, raisesIn, withRaises } from "../../../core/plan/record.ts";
import { reopened, withGroup } from "../../../core/plan/settle.ts";
import { invalid, must, Refusal, refuse } from "../../../core/refusal.ts";
import { noted } from "../../../core/task/history.ts";
import { inputSchema } from "../../../core/task/input.ts";
import type { SubmitRequest } from "../../../core/task/requests.ts";
import { idOf } from "../../../core/task/state.ts";
import { type Task, withAccount } from "../../../core/task/task.ts";
import type { Context } from "../../../engine/context.ts";
import { withMembers } from "../../../engine/groups/saving.ts";
import { ask, UNREACHABLE } from "../../../engine/machines/ask.ts";
import { survey } from "../../../engine/project/survey.ts";
import { writeNewTask, writeTask } from "../../../engine/tasks/write.ts";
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

export const takenMeanwhile = (id: string): Refusal =>
  new Refusal("conflict", `Task ${id} exists, and was submitted as something else. Choose a new id.`);

const branchOf = (id: string) => `taskyard/${id}`;

function planConflict(plan: Task, request: SubmitRequest): Refusal | undefined {
  const { input, worktree } = plan.taskyard;
  if (!isPlan(plan)) return takenMeanwhile(idOf(plan));
  const { prompt, repo, cwd = ".", branch = branchOf(request.id), base = worktree?.base } = request;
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
    branch: worktree?.branch ?? branch ?? branchOf(idOf(plan)),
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
    repo ?? (caller.grants?.length === 0 ? undefined : (await survey(context, cwd)).repository);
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
  const home = input.repo ? undefined : (await survey(context, input.cwd)).home;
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

const countedIn = (tasks: Task[]) => tasks.filter(({ taskyard }) => !taskyard.member?.attempt_of).length;

function sizeProblem(plan: Task, added: Task[]): Refusal | undefined {
  const total = (plan.taskyard.group?.tasks ?? 0) + countedIn(added);
  if (total <= PLAN_TASKS_MAX) return undefined;
  const cause = `${idOf(plan)} would have ${total} tasks, past the limit of ${PLAN_TASKS_MAX}`;
  return new Refusal("limit_exceeded", `${cause}. Submit the further ones as another plan.`);
}

export async function raiseAll(
  context: Context,
  caller: Caller,
  raises: Map<string, Limits>,
): Promise<boolean> {
  const real = [...raises].filter(([, limits]) => Object.keys(limits).length > 0);
  for (const [uuid, limits] of real) {
    await writeTask(
      context,
      uuid,
      (task, now) => mayControl(caller, task) ?? withRaises(task, limits, caller.name, now),
    );
  }
  return real.length > 0;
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
  function commit(current: Task): Promise<Task> {
    context.machines.environments.keep(current);
    const tasks = (current.taskyard.group?.tasks ?? 0) + countedIn(added);
    return withMembers(context, withGroup(withBranch(current), { tasks }), added);
  }
  if (isNew) {
    const { task, created } = await writeNewTask(context, plan.id, () => commit(plan));
    if (!created) throw takenMeanwhile(id);
    return { ...saved, group: task } satisfies Saved;
  }
  const group = await writeTask(context, plan.id, (current, now) => {
    const { busy, cancel, group: own } = current.taskyard;
    const problem =
      (busy && "it is being merged. Wait for that") ||
      (own?.saving && "other tasks are being added. Submit again") ||
      ((cancel?.final || current.queue_location !== "queue") && "it is closed for good. Submit a new plan");
    if (problem) return new Refusal("wrong_state", `Cannot add to plan ${id}: ${problem}.`);
    const note = `${countedIn(added)} more tasks`;
    const open =
      current.status === "completed" && !isStopped(current) ? reopened(current, note, now) : current;
    return commit(noted(open, { actor: caller.name, note, action: "add" }, now));
  });
  return { ...saved, group } satisfies Saved;
}
