import { groupUuidsOf, planBranchOf } from "../../core/plan/group.ts";
import { groupTags } from "../../core/plan/marks.ts";
import {
  idOf,
  latestWork,
  runNumber,
  sharedTreeOf,
  stateOf,
  termsOf,
  workDirOf,
} from "../../core/task/state.ts";
import { type Task, withAccount } from "../../core/task/task.ts";
import { firstLine } from "../../core/text.ts";
import { parseTime } from "../../core/time.ts";
import { realPath } from "../../platform/paths.ts";
import type { Workplace } from "../../workspace/workplace.ts";
import type { Context } from "../context.ts";
import { clonePath, taskFolder, worktreeFolder, worktreePath } from "../home/home.ts";
import { lineageOf } from "../landing/work.ts";
import { sandboxPolicyOf } from "../sandbox.ts";

/** A worktree, and a clone, lie in the home of the machine that does the work. */
export function placedHere({ home }: Context, task: Task): Task {
  const { worktree, repository, input } = task.taskyard;
  if (!worktree) return task;
  const real = { ...home, path: realPath(home.path) };
  // A task of an earlier release keeps its folder, since its agent's session is filed under that path.
  const folder = worktree.path.endsWith(task.id) ? task.id : worktreeFolder(idOf(task));
  return withAccount(task, {
    repository: input?.repo ? clonePath(real, input.repo) : repository,
    worktree: { ...worktree, path: worktreePath(real, folder) },
  });
}

const ledgerOf = ({ home }: Context, uuid: string) => taskFolder(home, uuid, "ledger");

/** The ledgers of the tasks that have worked in this task's checkout since its own last work began. */
export async function laterLedgers(context: Context, task: Task): Promise<string[]> {
  const under = sharedTreeOf(task);
  if (!under) return [];
  const since = parseTime(latestWork(task)?.started_at) ?? 0;
  const { rows } = await context.store.list({
    under,
    locations: ["queue", "archive"],
    order: "newest",
    limit: Infinity,
  });
  return rows
    .filter(({ uuid, runs }) => uuid !== task.id && runs.some(({ ended = Infinity }) => ended >= since))
    .map(({ uuid }) => ledgerOf(context, uuid));
}

/** As `workplaceOf`, without a look at other tasks. */
export function placeOf(context: Context, task: Task): Workplace | undefined {
  const terms = termsOf(task);
  if (!terms) return undefined;
  const { repository, worktree } = task.taskyard;
  const { artifacts, checks, allow, forbid, setup } = terms;
  const planBranch = planBranchOf(task);
  return {
    id: idOf(task),
    cwd: workDirOf(task) ?? terms.cwd,
    repository,
    home: realPath(context.home.path),
    ledger: ledgerOf(context, task.id),
    run: runNumber(task) + (stateOf(task) === "approved" ? 1 : 0),
    ignore: [context.home.path, context.home.queue],
    artifacts,
    checks,
    allow,
    forbid,
    hidden_checks: terms.hidden_checks,
    fail_first: terms.fail_first,
    waive: terms.waive,
    sandbox: sandboxPolicyOf(context, task),
    copy: terms.copy,
    setup_inputs: terms.setup_inputs,
    hooks: terms.hooks,
    tests: terms.tests,
    reports: terms.reports,
    cross_check: terms.cross_check,
    on_doubt: terms.on_doubt,
    worktree: worktree && {
      path: worktree.path,
      branch: worktree.branch,
      base: worktree.base,
      setup,
      bring: [],
      summary: firstLine(task.summary),
      remote: terms.repo,
      planBranch: planBranch && { name: planBranch.name },
    },
  };
}

/** Once a task has worked on a plan's branch, a missing one has been deleted, and an empty one would pass for it. */
async function planBranchToMake({ store }: Context, task: Task) {
  const planBranch = planBranchOf(task);
  if (!planBranch) return undefined;
  for await (const member of store.marked(groupTags.member(groupUuidsOf(task).at(-1) ?? task.id)))
    if (member.taskyard.runs.some(({ commit }) => commit)) return undefined;
  return planBranch;
}

/** Only a task made by `agent_submit` has one. */
export async function workplaceOf(context: Context, task: Task): Promise<Workplace | undefined> {
  const place = placeOf(context, task);
  if (!place?.worktree) return place;
  const { own, dependencies } = await lineageOf(context, task);
  const bring = dependencies.map(({ work }) => work);
  const planBranch = (await planBranchToMake(context, task)) ?? place.worktree.planBranch;
  return { ...place, worktree: { ...place.worktree, bring, builtOn: own.builtOn, planBranch } };
}
