// Everything that only a new task must pass, and the record that it then gets.

import { collect } from "../../core/collect.ts";
import { backendsIn, type Caller, mayUse } from "../../core/config/caller.ts";
import { agentNamed } from "../../core/config/config.ts";
import { branchNameOf, uuidOf } from "../../core/ids.ts";
import { tags } from "../../core/index/marks.ts";
import { invalid, Refusal, refuse } from "../../core/refusal.ts";
import type { Account } from "../../core/task/account.ts";
import { SYSTEM } from "../../core/task/actors.ts";
import { applyApproval, approvalBy } from "../../core/task/approval.ts";
import type { Input } from "../../core/task/input.ts";
import { idOf } from "../../core/task/state.ts";
import {
  inheritedBase,
  type Submission,
  taskOf,
  termsProblem,
  twinIsUnknown,
} from "../../core/task/submission.ts";
import type { Task } from "../../core/task/task.ts";
import type { Context } from "../../engine/context.ts";
import { placedHere } from "../../engine/jobs/workplace.ts";
import { ask, UNREACHABLE } from "../../engine/machines/ask.ts";
import { backendAnywhere } from "../../engine/machines/presence.ts";
import { findDirectory } from "../../engine/project/find-directory.ts";
import { requireSandbox } from "../../engine/sandbox.ts";
import type { TaskReader } from "../../engine/tasks/related.ts";

async function requireDependencies(read: TaskReader, ids: string[]): Promise<Task[]> {
  const tasks = [];
  for (const id of ids) {
    const task = await read(id);
    if (!task)
      throw new Refusal(
        "not_found",
        `depends_on names ${id}, and there is no such task. Submit that one first.`,
      );
    tasks.push(task);
  }
  return tasks;
}

type Checkout = Pick<Account, "repository" | "worktree">;

/** Paths inside a home are left for `placedHere`. */
async function checkoutFor(
  context: Context,
  id: string,
  input: Input,
  dependencies: Task[],
): Promise<Checkout> {
  const branch = branchNameOf(id);
  if (input.repo) return { repository: input.repo, worktree: { path: "", branch, base: input.base ?? "" } };
  const { repository, home } = await findDirectory(context, input.cwd);
  if (!repository || input.isolation !== "worktree") return { repository };
  const base = await ask(context, home, "base", {
    repository,
    branch,
    base: input.base ?? inheritedBase(dependencies, repository),
  });
  if (base === UNREACHABLE)
    throw new Refusal("blocked", `The runner that has ${repository} went out of contact. Submit again.`);
  return { repository, worktree: { path: "", branch, base } };
}

/** A plan knows of tasks that are not saved yet, and looks at its repository once for all of them. */
interface Known {
  read?: TaskReader;
  checkout?: Checkout;
}

export async function draftTask(
  context: Context,
  caller: Caller,
  submission: Submission,
  known: Known = {},
): Promise<Task> {
  const { read = (name) => context.store.get(uuidOf(name)) } = known;
  const { id, input } = submission;
  if (input.runs_on.length > 0 && !context.machines.hasRunners) {
    throw invalid("runs_on chooses among runners, which need a PostgreSQL store. Leave it out to run here.");
  }
  const backends = await Promise.all(backendsIn(input).map((name) => backendAnywhere(context, name)));
  const teammate = input.target_agent ? [agentNamed(context.config(), input.target_agent) ?? {}] : [];
  const dependencies = await requireDependencies(read, input.depends_on);
  // The diff would show a token with no grant the files of the server's own directory.
  const checkout = mayUse(caller, { cwd: input.cwd })
    ? {}
    : (known.checkout ?? (await checkoutFor(context, id, input, dependencies)));
  refuse(termsProblem(input, checkout.repository));
  if (input.sandbox) await requireSandbox(context, input.target_agent !== undefined);
  const now = await context.store.now();
  const named = { ...submission, input: { ...input, depends_on: dependencies.map(idOf) } };
  const task = placedHere(context, taskOf(named, caller, checkout, now));
  // Each one that may come to work on it must let it through.
  const policies = [...teammate, ...backends];
  const strictest = policies.find((policy) => !approvalBy(policy, task).approved) ?? policies[0];
  return applyApproval(task, strictest ?? {}, SYSTEM, now);
}

export async function refuseUnknownTwin(
  { store }: Context,
  { id, payload, taskyard: { input } }: Task,
): Promise<void> {
  const [twin] = await collect(
    store.marked(tags.unknown(input?.backend, input?.cwd ?? "", payload.description)),
    1,
  );
  if (twin && twin.id !== id) throw twinIsUnknown(twin);
}
