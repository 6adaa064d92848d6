import { realpathSync } from "node:fs";
import { idOf, shareHistory, termsOf, verdictOf, workDirOf } from "../core/state.ts";
import { type Task, withAccount } from "../core/task.ts";
import type { Workplace } from "../workspace/workplace.ts";
import type { Context } from "./context.ts";
import { dependenciesOf } from "./facts.ts";
import { clonePath, taskFolder, worktreePath } from "./home.ts";

/** A worktree, and a clone, lie in the home of the machine that does the work. */
export function placedHere({ home }: Context, task: Task): Task {
  const { worktree, repository, input } = task.taskyard;
  if (!worktree) return task;
  const real = { ...home, path: realpathSync(home.path) };
  return withAccount(task, {
    repository: input?.repo ? clonePath(real, input.repo) : repository,
    worktree: { ...worktree, path: worktreePath(real, task.id) },
  });
}

/** Only a task made by `agent_submit` has one. */
export async function workplaceOf(context: Context, task: Task): Promise<Workplace | undefined> {
  const terms = termsOf(task);
  if (!terms) return undefined;
  const { repository, worktree } = task.taskyard;
  const { artifacts, checks, allow, forbid, setup } = terms;
  const dependencies = worktree ? [...(await dependenciesOf(context, task)).values()] : [];
  const bring = dependencies.flatMap((other) =>
    other && shareHistory(other, task) ? (verdictOf(other)?.commit ?? []) : [],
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
    worktree: worktree && {
      path: worktree.path,
      branch: worktree.branch,
      base: worktree.base,
      setup,
      bring,
      remote: terms.repo,
    },
  };
}
