// The home and the queue, tried and not just looked at: modes say nothing of a full disk or a network mount.

import { randomUUID } from "node:crypto";
import { lstatSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { type Diagnosis, failed, ok } from "../../../core/finding.ts";
import { messageOf } from "../../../core/refusal.ts";
import type { Home } from "../../../engine/home/home.ts";
import { writeDurably } from "../../../platform/durable.ts";
import { isLocked, tryLock } from "../../../platform/lock.ts";
import { system } from "../../../platform/system.ts";

const ELSEWHERE = "name another place with --home, TASKYARD_HOME or TASK_QUEUE_DIR";

/** The path itself, or the folder in which it would be created. */
const nearest = (path: string): string =>
  lstatSync(path, { throwIfNoEntry: false }) ? path : nearest(dirname(path));

const probeIn = (folder: string) => join(folder, `.doctor-${randomUUID()}`);

export function checkWritable(path: string): Diagnosis {
  try {
    const folder = nearest(path);
    if (!statSync(folder).isDirectory())
      return failed(`${folder} is not a directory.`, `Move it away, or ${ELSEWHERE}.`);
    const probe = probeIn(folder);
    writeDurably(probe, "probe");
    rmSync(probe);
    return ok(folder === path ? path : `${path} does not exist yet; its first use creates it`);
  } catch (error) {
    const remedy = `Check its owner, its mode and the disk's space, or ${ELSEWHERE}.`;
    return failed(`${path} cannot be written: ${messageOf(error)}`, remedy);
  }
}

export function checkPrivate({ path }: Home): Diagnosis {
  const exposure = system.exposure(path);
  if (!exposure) return ok("only its owner can open the home");
  return failed(
    `The home ${exposure.cause}, so other users can open it. It holds prompts, output and keys.`,
    `Run: ${exposure.command}`,
  );
}

/** As a run does it: take a lock, hand it to another process, and see it held until that process ends. */
async function locksHold(path: string): Promise<boolean> {
  const lock = tryLock(path);
  if (!lock) return false;
  // execa's types know only the standard descriptors.
  const holder = execa(process.execPath, ["-e", "process.stdin.resume()"], {
    stdout: lock.fd as 1,
    reject: false,
  });
  lock.release();
  try {
    const second = tryLock(path);
    second?.release();
    if (second) return false;
  } finally {
    holder.stdin.end();
    await holder;
  }
  return !isLocked(path);
}

export async function checkLocks({ path, queue }: Home): Promise<Diagnosis> {
  const remedy = `Keep it on a local disk: ${ELSEWHERE}.`;
  for (const folder of new Set([path, queue].map(nearest))) {
    const probe = probeIn(folder);
    try {
      if (!(await locksHold(probe)))
        return failed(`Locks in ${folder} are not exclusive, so work could start twice.`, remedy);
    } catch (error) {
      return failed(messageOf(error), remedy);
    } finally {
      rmSync(probe, { force: true });
    }
  }
  return ok("exclusive between processes");
}
