// An upgrade may remove Node or Taskyard from under a process, which can then start nothing. What it would
// have started goes on waiting, and the next working process that looks at any task starts it.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installationProblem } from "../platform/installation.ts";
import type { Context } from "./context.ts";

const notePath = ({ home }: Context) => join(home.path, "stranded");

/** Whether this process can start jobs. Call it before it looks for some. */
export async function canStartJobs(context: Context): Promise<boolean> {
  const problem = installationProblem();
  const isNoted = existsSync(notePath(context));
  if (problem && !isNoted) {
    writeFileSync(notePath(context), `${problem}\n`);
    await context.log("warn", `Waiting work is not started: ${problem}`);
  }
  if (!problem && isNoted) rmSync(notePath(context), { force: true });
  return !problem;
}

export const hasUnstartedWork = (context: Context): boolean => existsSync(notePath(context));
