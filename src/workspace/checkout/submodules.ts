// Submodules are filled from the repositories that the user's checkout has, so that nothing is downloaded.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { realDirectory } from "../../platform/paths.ts";
import { git } from "../git.ts";
import { gitDirectories } from "../git-files.ts";
import { isCheckout } from "../repository.ts";
import { GITLINK } from "../status.ts";
import type { InWorktree, Workplace } from "../workplace.ts";
import { makeFolderIn, removeTree } from "./files.ts";
import { hasCommit } from "./link.ts";
import { refsOf, writePrivateGit } from "./private-git.ts";
import { widenToWork } from "./sparse.ts";
import { type TrackedFile, trackedFiles } from "./tracked.ts";

const submodulesAmong = (tracked: TrackedFile[]) =>
  tracked.filter(({ mode, isLeftOut }) => mode === GITLINK && !isLeftOut);

const trackedIn = async (root: string) =>
  existsSync(join(root, ".gitmodules")) ? trackedFiles((args) => git(root, args)) : [];

async function checkOut(root: string, id: string, sources: string[]): Promise<void> {
  const [source, ...others] = sources;
  if (!source) return;
  if (!isCheckout(root)) {
    // A worker may have put a link in the way, to have these files written elsewhere.
    if (realDirectory(root) !== root || !existsSync(root)) return;
    removeTree(join(root, ".git"));
    const objects = others.map((other) => gitDirectories(other).common);
    // HEAD names no commit yet, since this one may have to be fetched first.
    const branch = "taskyard-unborn";
    writePrivateGit(join(root, ".git"), {
      source,
      root,
      head: id,
      branch,
      refs: await refsOf(source),
      objects,
    });
  }
  // The user may have pulled, and not yet updated the submodule.
  if (!(await hasCommit(root, id))) await git(root, ["fetch", "--quiet", "--no-tags", "origin", id]);
  await git(root, ["checkout", "--quiet", "--detach", "--no-recurse-submodules", id]);
  await fillSubmodules(root, await trackedIn(root), sources);
}

/** `sources` are other checkouts of the same repository. A submodule that is empty in all of them stays empty. */
export async function fillSubmodules(root: string, tracked: TrackedFile[], sources: string[]): Promise<void> {
  for (const { path, id } of submodulesAmong(tracked)) {
    makeFolderIn(root, join(root, path));
    await checkOut(join(root, path), id, sources.map((source) => join(source, path)).filter(isCheckout));
  }
}

/** A task with `repo` has no checkout of the user's to take them from. */
export async function cloneSubmodules(place: Workplace, root: string, tracked: TrackedFile[]): Promise<void> {
  const empty = submodulesAmong(tracked).filter(({ path }) => !isCheckout(join(root, path)));
  if (!place.worktree?.remote || !empty.length || !existsSync(join(root, ".gitmodules"))) return;
  const paths = empty.map(({ path }) => `:(literal)${path}`);
  // `--init` writes to the clone's config, which a sandbox may only read.
  const [init, settings] = place.sandbox ? [[], ["submodule.active=."]] : [["--init"], []];
  await git(root, ["submodule", "update", "--quiet", ...init, "--recursive", "--checkout", "--", ...paths], {
    settings,
  });
}

/** Adds what `git read-tree` leaves out: the submodules, and in a sparse checkout the task's own files. */
export async function completeWorktree(place: InWorktree): Promise<void> {
  const { path, remote } = place.worktree;
  await widenToWork(place);
  const tracked = await trackedIn(path);
  await fillSubmodules(path, tracked, [remote ? path : place.repository]);
  await cloneSubmodules(place, path, tracked);
}
