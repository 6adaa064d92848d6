// The two pointers that tie a linked worktree to its repository, and how they are mended.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ifPresent } from "../../platform/durable.ts";
import { git, tipOf, tryGit } from "../git.ts";
import { gitDirectories, readPointer } from "../git-files.ts";
import { isCheckout } from "../repository.ts";
import type { InRepository, InWorktree } from "../workplace.ts";
import { removeTree, statIfPresent } from "./files.ts";

/** Where a pointer leads. Its path may be relative to the file. */
function pointerIn(file: string): string | undefined {
  if (!statIfPresent(file)?.isFile()) return undefined;
  return resolve(dirname(file), readPointer(file));
}

export function pointTo(root: string, gitDirectory: string): void {
  removeTree(join(root, ".git"));
  writeFileSync(join(root, ".git"), `gitdir: ${gitDirectory}\n`);
}

/** The folder in which the repository keeps this worktree's HEAD and index. */
export function registrationOf({ repository, worktree: { path } }: InWorktree): string | undefined {
  const all = join(gitDirectories(repository).common, "worktrees");
  const dotGit = join(path, ".git");
  const isOurs = (folder: string) => {
    const target = pointerIn(join(folder, "gitdir"));
    // After the home was moved, it names a place that is gone.
    return (
      target === dotGit || (target && basename(dirname(target)) === basename(path) && !existsSync(target))
    );
  };
  const usual = join(all, basename(path));
  if (isOurs(usual)) return usual;
  return (ifPresent(() => readdirSync(all)) ?? []).map((name) => join(all, name)).find(isOurs);
}

/** Whether git can work in the worktree at all. */
export const isLinked = ({ worktree }: InWorktree): boolean =>
  existsSync(pointerIn(join(worktree.path, ".git")) ?? "");

/** git-crypt looks for its keys in a worktree's own git directory, where git puts none. */
export function shareFilterKeys(repository: string, registration: string): void {
  const keys = join(gitDirectories(repository).common, "git-crypt");
  if (existsSync(keys)) symlinkSync(keys, join(registration, "git-crypt"));
}

export function missingRepository({ repository }: Pick<InRepository, "repository">): string | undefined {
  if (!isCheckout(repository))
    return `The repository ${repository} was moved or deleted. Put it back, or discard the task.`;
  if (existsSync(gitDirectories(repository).common)) return undefined;
  return `${repository} has lost its git directory. Run \`git worktree repair\` in the main checkout.`;
}

export const hasCommit = async (root: string, id: string): Promise<boolean> =>
  (await tryGit(root, ["cat-file", "-e", `${id}^{commit}`])).code === 0;

export const lostCommit = ({ id, repository }: InRepository, commit: string): string =>
  `${repository} no longer has the commit ${commit.slice(0, 12)} of task ${id}: it was cloned anew, or pruned. ` +
  "Fetch that commit, or discard the task.";

function register({ repository, worktree: { path, branch } }: InWorktree): string {
  const usual = join(gitDirectories(repository).common, "worktrees", basename(path));
  let folder = usual;
  for (let number = 1; existsSync(folder); number++) folder = `${usual}${number}`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "commondir"), "../..\n");
  writeFileSync(join(folder, "HEAD"), `ref: refs/heads/${branch}\n`);
  shareFilterKeys(repository, folder);
  return folder;
}

function mendPointers(place: InWorktree, registration: string): void {
  const dotGit = join(place.worktree.path, ".git");
  if (pointerIn(dotGit) !== registration) pointTo(place.worktree.path, registration);
  if (pointerIn(join(registration, "gitdir")) !== dotGit)
    writeFileSync(join(registration, "gitdir"), `${dotGit}\n`);
}

/**
 * Mends what `git worktree prune`, a moved home, a deleted branch, a killed `setup` or a worker has broken.
 * The files stay as they are. `tip` is the last commit that we checked out there.
 */
export async function mendLink(place: InWorktree, tip: string): Promise<void> {
  const { repository, worktree } = place;
  const found = registrationOf(place);
  const ref = `refs/heads/${worktree.branch}`;
  const isOnBranch = !found || readFileSync(join(found, "HEAD"), "utf8").trim() === `ref: ${ref}`;
  const hasBranch =
    !isOnBranch ||
    existsSync(join(gitDirectories(repository).common, ref)) ||
    (await tipOf(repository, worktree.branch));
  if ((!found || !hasBranch) && !(await hasCommit(repository, tip))) throw new Error(lostCommit(place, tip));
  if (!hasBranch) await git(repository, ["update-ref", "-m", "taskyard: restore", ref, tip]);
  const registration = found ?? register(place);
  mendPointers(place, registration);
  if (!existsSync(join(registration, "index"))) await git(worktree.path, ["read-tree", "HEAD"]);
}
