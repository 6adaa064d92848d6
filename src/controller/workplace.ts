import { idOf, termsOf, verdictOf, workDirOf } from "../core/state.ts";
import type { Task } from "../core/task.ts";
import type { Workplace } from "../workspace/workplace.ts";
import type { Context } from "./context.ts";
import { dependenciesOf } from "./facts.ts";
import { taskFolder } from "./home.ts";

/** Only a task made by `agent_submit` has one. */
export async function workplaceOf(context: Context, task: Task): Promise<Workplace | undefined> {
  const terms = termsOf(task);
  if (!terms) return undefined;
  const { repository, worktree } = task.taskyard;
  const { artifacts, checks, allow, forbid, setup } = terms;
  const dependencies = worktree ? [...(await dependenciesOf(context, task)).values()] : [];
  const bring = dependencies.flatMap((other) =>
    other && other.taskyard.repository === repository ? (verdictOf(other)?.commit ?? []) : [],
  );
  return {
    id: idOf(task),
    cwd: workDirOf(task) ?? terms.cwd,
    repository,
    ledger: taskFolder(context.home, task.id, "ledger"),
    ignore: [context.home.path, context.home.queue],
    artifacts,
    checks,
    allow,
    forbid,
    worktree: worktree && { path: worktree.path, branch: worktree.branch, base: worktree.base, setup, bring },
  };
}
