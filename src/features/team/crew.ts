// Several teammates at once: read from a file, started apart from this process, and sent home.
import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Caller } from "../../core/config/caller.ts";
import { tags } from "../../core/index/marks.ts";
import { must, Refusal } from "../../core/refusal.ts";
import { isShutdown } from "../../core/team/board.ts";
import type { WorkSettings } from "../../core/team/requests.ts";
import { teamOf } from "../../core/team/team-file.ts";
import type { Context } from "../../engine/context.ts";
import { readYamlFile } from "../../engine/home/config-file.ts";
import { allTeammates, isPresent, teammateNamed } from "../../engine/roster.ts";
import { lookUntil } from "../../engine/wait.ts";
import { entryPoint } from "../../platform/detach.ts";
import { makeDirectory } from "../../platform/durable.ts";
import { identityFlags } from "./assign.ts";
import { existingDirectory } from "./directory.ts";
import { sendMessage } from "./send.ts";

const JOIN_S_MAX = 60;
const JOIN_POLL_MS = 25;

/** A `cwd` in the file is relative to the file. */
export const readTeamFile = (file: string): WorkSettings[] =>
  must(teamOf(readYamlFile(file), file)).map(({ cwd, ...settings }) => ({
    ...settings,
    cwd: existingDirectory(cwd ? resolve(dirname(file), cwd) : "."),
  }));

/** Starts `taskyard work` in a session of its own, and returns once it has joined. */
export async function detachTeammate(context: Context, settings: WorkSettings) {
  const { home } = context;
  const { name, backend, poll, idle_timeout, cwd } = settings;
  const log = join(home.path, "teammates", `${name}.log`);
  makeDirectory(dirname(log));
  const output = openSync(log, "w", 0o600);
  const [node, cli] = entryPoint("cli");
  const flags = ["--backend", backend, "--poll", `${poll}`, "--idle-timeout", `${idle_timeout}`];
  const child = spawn(node, [cli, "--home", home.path, "work", ...identityFlags(settings), ...flags], {
    cwd,
    // A relative queue would mean another directory in the teammate's cwd, and a store may hold a password.
    env: {
      ...process.env,
      TASK_QUEUE_DIR: process.env.TASK_QUEUE_DIR && home.queue,
      TASKYARD_STORE: home.store,
    },
    detached: true,
    stdio: ["ignore", output, output],
  });
  closeSync(output);
  let hasEnded = false;
  for (const event of ["error", "exit"]) {
    child.once(event, () => {
      hasEnded = true;
    });
  }
  async function hasJoined(): Promise<boolean | undefined> {
    const isLastLook = hasEnded;
    if (child.pid && (await teammateNamed(context, name))?.pid === child.pid) return true;
    return isLastLook ? false : undefined;
  }
  const isThere = await lookUntil(context, hasJoined, { seconds: JOIN_S_MAX, pollMs: JOIN_POLL_MS });
  child.unref();
  if (!isThere) throw new Refusal("blocked", `${name} did not start. ${log} says why.`);
  return { name, pid: child.pid, log };
}

async function awaitsShutdown({ store }: Context, name: string): Promise<boolean> {
  for await (const task of store.marked(tags.board(name))) if (isShutdown(task)) return true;
  return false;
}

/** One shutdown for each who is present: any other would wait in an inbox, and end the next start. */
export async function dismiss(context: Context, caller: Caller, names: string[]) {
  const members = await allTeammates(context);
  const loops = [...members].filter(([, { via }]) => via === "work").map(([name]) => name);
  const asked: string[] = [];
  const absent: string[] = [];
  for (const name of new Set(names.length > 0 ? names : loops)) {
    if (await isPresent(context, name, members.get(name))) {
      if (!(await awaitsShutdown(context, name)))
        await sendMessage(context, caller, { to: name, text: "Please leave.", kind: "shutdown" });
      asked.push(name);
    } else if (names.length > 0) absent.push(name);
  }
  return { asked, absent };
}
