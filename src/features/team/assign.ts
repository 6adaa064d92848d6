// Takes the next task for a `taskyard work` loop, and starts its supervised run.

import type { Caller } from "../../core/config/caller.ts";
import type { Backend } from "../../core/config/config.ts";
import { messageOf, Refusal } from "../../core/refusal.ts";
import { ownedBy } from "../../core/run/claims.ts";
import type { McpServer } from "../../core/run/protocol.ts";
import type { Supervision } from "../../core/task/account.ts";
import { inputFields } from "../../core/task/input.ts";
import { idOf, workDirOf } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import { isShutdown } from "../../core/team/board.ts";
import { acknowledgeShutdown } from "../../core/team/message.ts";
import { identityText, queueWorkPrompt } from "../../core/team/wording.ts";
import type { Context } from "../../engine/context.ts";
import { throughGate } from "../../engine/gate/admit.ts";
import { type Assignment, runJob } from "../../engine/jobs/run-job.ts";
import { type Job, startJob } from "../../engine/jobs/start-job.ts";
import { entryPoint } from "../../platform/detach.ts";
import { latestDirectory, placesOf, remember, sessionAt } from "./memory.ts";
import { notTheirsToTake, takeNext, UNWANTED } from "./take.ts";

/** A message or a queue task has no timeout of its own, so it gets that of a task that names none. */
const QUEUE_WORK_TIMEOUT_S = inputFields.timeout_s.parse(undefined);

export interface Teammate {
  caller: Caller;
  /** Where it does work that names no directory. */
  cwd: string;
  /** Tasks whose run it could not record, and so leaves alone. */
  passedOver: Set<string>;
}

export const identityFlags = ({ name, role, team }: Pick<Caller, "name" | "role" | "team">): string[] => [
  ...["--as", name],
  ...(role ? ["--role", role] : []),
  ...(team ? ["--team", team] : []),
];

function teamServer(caller: Caller): McpServer {
  const [command, cli] = entryPoint("cli");
  return { command, args: [cli, "serve", ...identityFlags(caller), "--tools", "team"], env: {} };
}

async function jobFor(
  context: Context,
  { caller, cwd: own }: Teammate,
  backend: Backend,
  task: Task,
  supervision: Supervision,
  now: number,
): Promise<Job> {
  const { input, message, pending } = task.taskyard;
  const places = await placesOf(context, caller.name);
  const cwd = workDirOf(task) ?? (message && latestDirectory(places, backend.name)) ?? own;
  const spot = { backend: backend.name, cwd };
  const session = pending?.fresh ? undefined : await sessionAt(context, places, spot);
  const assignment: Assignment = {
    backend,
    env: context.env,
    session,
    worker: caller.name,
    identity: identityText(caller),
    mcp_servers: { taskyard: teamServer(caller) },
    queueWork: input
      ? undefined
      : { kind: "adapter", prompt: queueWorkPrompt(task), cwd, timeout_s: QUEUE_WORK_TIMEOUT_S },
  };
  const job = await runJob(context, ownedBy(task, caller.name), assignment, supervision, now);
  await remember(context, caller.name, places, { ...spot, begun: job.begun, given: session });
  return job;
}

/** With no backend it takes only a shutdown. */
export async function assignNext(
  context: Context,
  teammate: Teammate,
  backend: Backend | undefined,
): Promise<Task | undefined> {
  const { caller, passedOver } = teammate;
  let tried: Task | undefined;
  let cause = "its record cannot be written";
  const taken = await takeNext(context, caller, (target) =>
    throughGate(context, (admits) =>
      startJob(context, target, async (task, supervision, now) => {
        // A task that could not be begun ends this look, so that the teammate says why.
        if (tried || passedOver.has(task.id)) return UNWANTED;
        const refusal = await notTheirsToTake(context, task, caller);
        if (refusal) return refusal;
        if (isShutdown(task))
          return (await admits(task, { way: "claim" })) ?? acknowledgeShutdown(task, caller.name, now);
        if (!backend) return UNWANTED;
        const obstacle = await admits(task, { way: "teammate", backend: backend.name });
        if (obstacle) return obstacle;
        tried = task;
        return jobFor(context, teammate, backend, task, supervision, now).catch((error) => {
          cause = messageOf(error);
          throw error;
        });
      }),
    ),
  );
  if (taken || !tried) return taken;
  passedOver.add(tried.id);
  throw new Refusal("store_unavailable", `Task ${idOf(tried)} is left to others: ${cause}`);
}
