// Every push of ours: with the LFS objects that the commit needs, and through pre-push where that is due.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { withScratchCheckout } from "../checkout/scratch.ts";
import { git, tryGit } from "../git.ts";
import { gitDirectories } from "../git-files.ts";
import type { InRepository, Shell } from "../workplace.ts";
import { withOutput } from "../worktree.ts";
import { couldNotStart, findHook, readyHook } from "./hooks.ts";

/** Nobody is there to notice a transfer that has stalled. */
export const TRANSFER = { settings: ["http.lowSpeedLimit=1", "http.lowSpeedTime=120"] };

export interface Push {
  /** A remote's name, or a URL. */
  remote: string;
  commit: string;
  branch: string;
  /** What the remote's branch must hold for the push to replace it; empty for nothing. Without it, only a fast-forward. */
  lease?: string;
}

/** What the remote's branch holds now. */
export async function remoteTip(
  repository: string,
  remote: string,
  branch: string,
): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const lines = (await git(repository, ["ls-remote", "--", remote, ref], TRANSFER)).split("\n");
  return lines.find((line) => line.endsWith(`\t${ref}`))?.split("\t")[0];
}

/** Git LFS does this from its pre-push hook, and our own git runs no hook. */
async function sendLargeFiles(repository: string, { remote, commit }: Push): Promise<void> {
  if (!existsSync(join(gitDirectories(repository).common, "lfs"))) return;
  const { code, failure } = await tryGit(repository, ["lfs", "push", remote, commit], TRANSFER);
  if (code !== 0) throw new Error(`The LFS objects could not be sent: ${failure}`);
}

export async function pushCommit(repository: string, push: Push): Promise<void> {
  const { remote, commit, branch, lease } = push;
  const ref = `refs/heads/${branch}`;
  await sendLargeFiles(repository, push);
  const flags = [
    "--quiet",
    "--no-follow-tags",
    ...(lease === undefined ? [] : [`--force-with-lease=${ref}:${lease}`]),
  ];
  await git(repository, ["push", ...flags, "--", remote, `${commit}:${ref}`], TRANSFER);
}

/**
 * Throws the refusal of the repository's pre-push hook. Returns a notice where the hook could not start.
 * `trusted` is the base's tip, whose version of the hook counts.
 */
export async function runPrePush(
  place: InRepository,
  shell: Shell,
  push: Push,
  trusted: string,
): Promise<string[]> {
  const hook = await findHook(place, "pre-push", trusted);
  if (!hook) return [];
  const { remote, commit, branch } = push;
  const url = await git(place.repository, ["ls-remote", "--get-url", "--", remote]);
  const there = (await remoteTip(place.repository, remote, branch)) ?? "0".repeat(commit.length);
  const fact = await withScratchCheckout(place, shell, {}, async (checkout) => {
    await checkout.load(commit);
    const run = await readyHook(place, checkout, hook, shell);
    return run?.([remote, url], `refs/heads/${branch} ${commit} refs/heads/${branch} ${there}\n`);
  });
  shell.stopping?.throwIfAborted();
  if (!fact || fact.status === "passed") return [];
  if (fact.status === "not_run") return [couldNotStart(fact)];
  throw new Error(`Nothing was pushed: the ${withOutput(fact)}`);
}
