import { type Diagnosis, failed, ok, warning } from "../../../core/finding.ts";
import { few } from "../../../core/text.ts";
import type { Home } from "../../../engine/home/home.ts";
import { tryGit } from "../../../workspace/git.ts";

/** The first with `merge-tree --write-tree`. */
const MERGING_VERSION = "2.38";

export async function checkGit(): Promise<Diagnosis> {
  const version = /\d+\.\d+(\.\d+)?/.exec((await tryGit("/", ["version"])).output)?.[0];
  const remedy = `Install git ${MERGING_VERSION} or later.`;
  if (!version) return warning("git cannot be started, so there are no diffs, scopes or worktrees.", remedy);
  return version.localeCompare(MERGING_VERSION, "en", { numeric: true }) >= 0
    ? ok(`version ${version}`)
    : warning(`git ${version} is too old to merge a task's worktree.`, remedy);
}

/** A config.yml that is kept among dotfiles is the user's choice. */
export async function checkUntracked({ path }: Home): Promise<Diagnosis> {
  const args = [
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    ":!config.yml",
    ":!.gitignore",
  ];
  const { output } = await tryGit(path, args, { env: { GIT_CEILING_DIRECTORIES: "" } });
  const exposed = output.split("\0").filter(Boolean);
  if (exposed.length === 0) return ok("git would commit nothing of the home");
  return failed(
    `The home is in a git repository, which tracks or would add ${few(exposed, 3).join(", ")}.`,
    `Add ${path} to .gitignore, and untrack its files with git rm -r --cached.`,
  );
}
