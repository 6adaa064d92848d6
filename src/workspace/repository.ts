import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isReservedName } from "../core/paths.ts";
import { invalid, Refusal } from "../core/refusal.ts";
import { ifPresent } from "../platform/durable.ts";
import { realPath } from "../platform/paths.ts";
import { askGit, git, tipOf, tryGit } from "./git.ts";
import { isPlainBranchName } from "./git-files.ts";

/** A linked worktree or a submodule has a `.git` file; an empty `.git` folder is no repository. */
export function isCheckout(directory: string): boolean {
  const dotGit = join(directory, ".git");
  return existsSync(join(dotGit, "HEAD")) || (existsSync(dotGit) && statSync(dotGit).isFile());
}

/** The real root of the checkout that holds `cwd`. */
export function findRepository(cwd: string): string | undefined {
  let directory = ifPresent(() => realPath(cwd));
  while (directory && !isCheckout(directory)) {
    directory = directory === dirname(directory) ? undefined : dirname(directory);
  }
  return directory;
}

const isBranchName = async (repository: string, name: string): Promise<boolean> =>
  isPlainBranchName(name) ||
  (!/^-|\0/.test(name) &&
    (await askGit(repository, ["check-ref-format", `refs/heads/${name}`])) !== undefined);

async function currentBranch(repository: string): Promise<string> {
  const { code, output, failure } = await tryGit(repository, ["symbolic-ref", "--quiet", "HEAD"]);
  if (code === 0) return output.trim().replace(/^refs\/heads\//, "");
  throw invalid(
    code === 1
      ? `HEAD is detached in ${repository}, so there is no branch to merge into. Give \`base\`, or check out a branch.`
      : failure,
  );
}

export async function requireBranchName(repository: string, argument: string, name: string): Promise<void> {
  if (await isBranchName(repository, name)) return;
  throw invalid(
    `\`${argument}\` must be the name of a local branch, and ${JSON.stringify(name)} cannot be one.`,
  );
}

async function requireBranch(repository: string, name: string): Promise<void> {
  await requireBranchName(repository, "base", name);
  if (await tipOf(repository, name)) return;
  throw invalid(
    (await git(repository, ["rev-list", "--max-count=1", "--all"]))
      ? `${repository} has no local branch ${name} with a commit. Give one that \`git branch\` lists as \`base\`.`
      : `${repository} has no commit yet, and a worktree starts from one. Commit first, or leave out \`isolation\`.`,
  );
}

/** Git keeps branches as files, so `taskyard` and `taskyard/x` cannot both exist. */
export async function requireFree(repository: string, branches: string[]): Promise<void> {
  const families = new Set(branches.map((branch) => `refs/heads/${branch.split("/")[0]}`));
  const names = (await git(repository, ["for-each-ref", "--format=%(refname:lstrip=2)", ...families])).split(
    "\n",
  );
  const withFolders = (name: string) =>
    name.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
  const existing = new Set(names);
  const below = new Map(names.flatMap((name) => withFolders(name).map((folder) => [folder, name] as const)));
  for (const branch of branches) {
    const taken = withFolders(branch).find((folder) => existing.has(folder)) ?? below.get(branch);
    if (!taken) continue;
    throw new Refusal(
      "conflict",
      taken === branch
        ? `The branch ${branch} already exists in ${repository}. Choose another id, or delete that branch.`
        : `Git cannot make the branch ${branch} beside the branch ${taken} in ${repository}. Rename that one.`,
    );
  }
}

/** The branch that a new task's worktree starts from and merges into. `branch` is the one that it will take. */
export async function resolveBase(
  repository: string,
  base: string | undefined,
  branch?: string,
): Promise<string> {
  const name = base ?? (await currentBranch(repository));
  await requireBranch(repository, name);
  if (branch === undefined) return name;
  if (branch.split("/").some(isReservedName))
    throw invalid(
      `Windows keeps a part of the name ${branch} for a device, so git cannot use it. Choose another id.`,
    );
  if (!(await isBranchName(repository, branch))) {
    throw invalid(
      `${branch} is not a valid branch name. Choose an id with no \`..\` that ends in neither \`.\` nor \`.lock\`.`,
    );
  }
  await requireFree(repository, [branch]);
  return name;
}
