// `taskyard attach`: a run in which a person works in the agent's own terminal interface.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Caller, operatorOnly } from "../../core/config/caller.ts";
import { backendNamed } from "../../core/config/config.ts";
import { refusalFor } from "../../core/gate/gate.ts";
import { homeWithFiles } from "../../core/gate/machines.ts";
import { attachProblem, cannotAttach, hasLiveOrPendingRun, sessionIdOf } from "../../core/live/attach.ts";
import { must, refuse } from "../../core/refusal.ts";
import { cancel } from "../../core/run/cancel.ts";
import type { Environment } from "../../core/run/environment.ts";
import { resultSchema } from "../../core/run/protocol.ts";
import { TOOLS_SOCKET_FILE } from "../../core/sandbox/tools.ts";
import { staleRun } from "../../core/task/actions.ts";
import { backendOf, latestRun, latestWork, openRun, runNumber, workDirOf } from "../../core/task/state.ts";
import { type Task, withAccount } from "../../core/task/task.ts";
import type { Context, Waiting } from "../../engine/context.ts";
import { findTask } from "../../engine/find.ts";
import { obstaclesFor } from "../../engine/gate/facts.ts";
import { lockPath } from "../../engine/home/home.ts";
import { askToStop, runFolderOf, runVariables } from "../../engine/jobs/job-places.ts";
import { readResult } from "../../engine/jobs/run-files.ts";
import { adapterCommand, runJob } from "../../engine/jobs/run-job.ts";
import { startJob } from "../../engine/jobs/start-job.ts";
import { workplaceOf } from "../../engine/jobs/workplace.ts";
import { changeTask } from "../../engine/tasks/change.ts";
import { lookUntil, thenWait } from "../../engine/wait.ts";
import { makeDirectory } from "../../platform/durable.ts";
import { tryLock } from "../../platform/lock.ts";
import { attachCommand } from "../../supervisor/describe.ts";
import { FILES } from "../../supervisor/folder.ts";

const LEAD = "A person attached to the session, and worked on from this report:";

const resultOf = (text: string, artifacts: string[]) =>
  resultSchema.parse({ type: "result", status: "completed", text, artifacts });

export interface Person extends Waiting {
  agreesToStop(task: Task): Promise<boolean>;
  /** Runs the command on the person's terminal until it ends. Throws if it cannot be started. */
  open(command: { argv: string[]; cwd: string; env: Environment }): Promise<void>;
}

const backendFor = (context: Context, task: Task) =>
  must(backendNamed(context.config(), backendOf(task) ?? ""));

async function commandFor(context: Context, task: Task): Promise<string[]> {
  if (!context.machines.isHere(homeWithFiles(task))) {
    const runner = latestRun(task)?.runner ?? "that did it";
    throw cannotAttach(
      task,
      `its session and files are with the runner ${runner}. Attach on that machine, with the runner's --home.`,
      "blocked",
    );
  }
  const backend = backendFor(context, task);
  const session = {
    session_id: sessionIdOf(task) ?? "",
    cwd: workDirOf(task) ?? "",
    settings: backend.settings,
  };
  const command = await attachCommand(adapterCommand(backend), session, { ...context.env, ...backend.env });
  if ("argv" in command) return command.argv;
  throw cannotAttach(
    task,
    `the backend ${backend.name} names no terminal interface. ${command.why} Use continue or steer.`,
    "blocked",
  );
}

async function stopped(context: Context, caller: Caller, seen: Task, waiting: Waiting): Promise<Task> {
  const { task } = await changeTask(context, seen.id, (current, now) =>
    hasLiveOrPendingRun(current)
      ? cancel(current, { actor: caller.name, note: "Stopped to attach" }, now)
      : current,
  );
  return (await thenWait(context, task, Infinity, waiting, (current) => !hasLiveOrPendingRun(current))).task;
}

function beginAttachment(context: Context, caller: Caller, seen: Task, lock: string): Promise<Task> {
  return startJob(context, seen.id, async (task, supervision, now) => {
    refuse(staleRun(task, runNumber(seen)) ?? attachProblem(task));
    if (hasLiveOrPendingRun(task))
      return cannotAttach(task, "another run has been asked for meanwhile. Try again.");
    refuse(refusalFor(await obstaclesFor(context, task, { way: "verify" })));
    const { text, artifacts } = await readResult(context, task, latestWork(task));
    const asked = withAccount(task, { cancel: undefined, pending: { cause: "attach", by: caller.name } });
    const assignment = {
      backend: backendFor(context, task),
      env: context.env,
      session: task.taskyard.session,
      attachment: {
        lock,
        result: resultOf(text.startsWith(LEAD) ? text : `${LEAD}\n\n${text}`, artifacts),
      },
    };
    const job = await runJob(context, asked, assignment, supervision, now);
    // The work may yet land by itself, and a cancel or an earlier landing has dropped the kept environment.
    context.machines.environments.keep(job.begun);
    return job;
  });
}

/** The session's tools are the agent's, though a person watches. */
async function confinedIfSandboxed(context: Context, task: Task, command: Parameters<Person["open"]>[0]) {
  const place = await workplaceOf(context, task);
  if (!place?.sandbox) return command;
  const { confineCommand } = await import("../../workspace/sandbox/confine.ts");
  const backend = backendFor(context, task);
  const { argv, env } = confineCommand(place, place.sandbox, {
    ...command,
    role: "agent",
    backend: { adapter: adapterCommand(backend), settings: backend.settings },
    toolsSocket: join(runFolderOf(context, task), TOOLS_SOCKET_FILE),
    hasTerminal: true,
  });
  return { ...command, argv, env };
}

/** False if the run ended first, as it does when `setup` fails. */
async function isPrepared(context: Context, begun: Task, { signal }: Waiting): Promise<boolean> {
  const look = async () => {
    if (existsSync(join(runFolderOf(context, begun), FILES.ready))) return true;
    return openRun(await findTask(context, begun.id)) ? undefined : false;
  };
  return (await lookUntil(context, look, { seconds: Infinity, pollMs: 50, signal })) ?? false;
}

/** Returns when the person has left and the evidence is gathered; with nothing if they would not stop a live run. */
export async function attachTask(
  context: Context,
  caller: Caller,
  id: string,
  person: Person | undefined,
): Promise<Task | undefined> {
  refuse(operatorOnly(caller, "attach to a task"));
  let task = await findTask(context, id);
  refuse(attachProblem(task));
  if (!person)
    throw cannotAttach(
      task,
      "there is no terminal for the agent's interface. From a script, use continue or steer.",
      "invalid_input",
    );
  const argv = await commandFor(context, task);
  if (hasLiveOrPendingRun(task)) {
    if (!(await person.agreesToStop(task))) return undefined;
    task = await stopped(context, caller, task, person);
  }
  const path = lockPath(context.home, `attach-${task.id}`);
  makeDirectory(dirname(path));
  const lock = tryLock(path);
  if (!lock) throw cannotAttach(task, "somebody is attached to it already.");
  try {
    task = await beginAttachment(context, caller, task, path);
    const supervision = openRun(task)?.supervision;
    let hasWorked = false;
    try {
      if (supervision && (await isPrepared(context, task, person))) {
        const env = {
          ...context.env,
          ...backendFor(context, task).env,
          ...runVariables(context, task, supervision),
        };
        await person.open(
          await confinedIfSandboxed(context, task, { argv, cwd: workDirOf(task) ?? "", env }),
        );
        hasWorked = true;
      }
    } finally {
      if (!hasWorked) askToStop(runFolderOf(context, task));
    }
  } finally {
    lock.release();
  }
  const run = runNumber(task);
  return (await thenWait(context, task, Infinity, person, (current) => openRun(current)?.n !== run)).task;
}
