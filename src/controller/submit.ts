import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Account } from "../core/account.ts";
import { applyApproval } from "../core/approval.ts";
import { parseArguments } from "../core/arguments.ts";
import { type Caller, mayUse } from "../core/caller.ts";
import { agentNamed, backendNamed } from "../core/config.ts";
import { scopeConflict } from "../core/gate.ts";
import { SYSTEM } from "../core/history.ts";
import { UUID, uuidOf } from "../core/ids.ts";
import { tags } from "../core/marks.ts";
import { must, Refusal, refuse } from "../core/refusal.ts";
import { submitSchema } from "../core/requests.ts";
import { idOf } from "../core/state.ts";
import {
  conflictWith,
  type Submission,
  submitterProblem,
  taskOf,
  termsProblem,
  twinIsUnknown,
} from "../core/submission.ts";
import type { Task } from "../core/task.ts";
import { findRepository, resolveBase } from "../workspace/repository.ts";
import { advance } from "./advance.ts";
import { askIfReady } from "./auto-start.ts";
import type { Context, Waiting } from "./context.ts";
import { collect, rivalOf } from "./facts.ts";
import { findTask, refreshAll } from "./find.ts";
import { worktreePath } from "./home.ts";
import { lendEnvironment } from "./kept-environment.ts";
import { aboutTask } from "./reply.ts";
import { unknownAddresseeNotice } from "./team/roster.ts";
import { viewFor } from "./views.ts";
import { thenWait } from "./wait.ts";

/** With links resolved, so that two spellings of a directory are one. It may not exist. */
export function realDirectory(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}

async function requireDependencies({ store }: Context, ids: string[]): Promise<Task[]> {
  const tasks = [];
  for (const id of ids) {
    const task = await store.get(uuidOf(id));
    if (!task)
      throw new Refusal(
        "not_found",
        `depends_on names ${id}, and there is no such task. Submit that one first.`,
      );
    tasks.push(task);
  }
  return tasks;
}

async function worktreeFor(
  context: Context,
  { id, input }: Submission,
  repository: string,
  dependencies: Task[],
): Promise<Account["worktree"]> {
  const related = dependencies.filter(({ taskyard }) => taskyard.repository === repository);
  const bases = [...new Set(related.flatMap(({ taskyard }) => taskyard.worktree?.base ?? []))];
  if (!input.base && bases.length > 1) {
    throw new Refusal(
      "invalid_input",
      `Its dependencies start from different branches (${bases.join(", ")}). Name one as base.`,
    );
  }
  const branch = `taskyard/${id}`;
  const path = worktreePath({ ...context.home, path: realDirectory(context.home.path) }, uuidOf(id));
  return { path, branch, base: await resolveBase(repository, input.base ?? bases[0], branch) };
}

/** Everything that only a new task must pass: a repeat is answered even if its directory is gone. */
async function newTaskFor(
  context: Context,
  caller: Caller,
  submission: Submission,
  now: number,
): Promise<Task> {
  const { input, prompt } = submission;
  const config = context.config();
  const policy = input.backend
    ? must(backendNamed(config, input.backend))
    : agentNamed(config, input.target_agent ?? "");
  if (!existsSync(`${input.cwd}/`)) {
    throw new Refusal(
      "invalid_input",
      `cwd ${input.cwd} is not an existing directory. Create it, or name another.`,
    );
  }
  const dependencies = await requireDependencies(context, input.depends_on);
  const repository = findRepository(input.cwd);
  refuse(termsProblem(input, repository));
  const [twin] = await collect(context.store.marked(tags.unknown(input.backend, input.cwd, prompt)), 1);
  if (twin) throw twinIsUnknown(twin);
  const worktree =
    repository && input.isolation === "worktree"
      ? await worktreeFor(context, submission, repository, dependencies)
      : undefined;
  const named = { ...submission, input: { ...input, depends_on: dependencies.map(idOf) } };
  return applyApproval(taskOf(named, caller, { repository, worktree }, now), policy ?? {}, SYSTEM, now);
}

export async function submit(context: Context, caller: Caller, given: unknown, waiting: Waiting = {}) {
  const { id, prompt, start, wait_s, ...fields } = must(parseArguments(submitSchema, given, "agent_submit"));
  refuse(mayUse(caller, fields));
  const depends_on = [...new Map(fields.depends_on.map((name) => [uuidOf(name), name])).values()];
  const submission = { id, prompt, input: { ...fields, depends_on, cwd: realDirectory(fields.cwd ?? ".") } };
  refuse(submitterProblem(submission.input, caller));
  // A twin or a rival may have lost its supervisor without anybody noticing.
  await refreshAll(context);
  // Another program's record has no pointer until it has been looked for.
  if (UUID.test(id)) await context.store.get(uuidOf(id));

  const { task: stored, created } = await context.store.create(uuidOf(id), async (now) => {
    const made = await newTaskFor(context, caller, submission, now);
    const isAuto = fields.workflow_mode === "auto";
    const task =
      start && fields.backend ? await askIfReady(context, made, isAuto ? SYSTEM : caller.name, now) : made;
    const rival = task.taskyard.pending && !isAuto && (await rivalOf(context, task));
    if (rival) throw scopeConflict(task, rival);
    return lendEnvironment(context, task);
  });
  if (!created)
    await aboutTask(context, caller, stored.id, async () => refuse(conflictWith(stored, submission)));
  if (stored.taskyard.pending) await advance(context);
  const current = created ? ((await context.store.get(stored.id)) ?? stored) : await findTask(context, id);
  const { task, timed_out } = await thenWait(context, current, wait_s, waiting);
  const notice = fields.target_agent && (await unknownAddresseeNotice(context, fields.target_agent));
  return { task: await viewFor(context, caller, task), duplicate: !created, timed_out, notice };
}
