// The repository's git hooks. They run in a scratch checkout, whose git directory is its own: so a hook
// can reach neither the user's stash nor the worker's files, and one that is stopped halfway harms nothing.

import { accessSync, constants, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { holds, relative } from "../../core/paths.ts";
import { shellQuoted } from "../../core/text.ts";
import type { CheckFact } from "../../core/verdict/evidence.ts";
import { realPath } from "../../platform/paths.ts";
import { removeTree, statIfPresent } from "../checkout/files.ts";
import type { ScratchCheckout } from "../checkout/scratch.ts";
import { askGit, git } from "../git.ts";
import { gitDirectories } from "../git-files.ts";
import { usersCheckout } from "../sandbox/marker.ts";
import type { InRepository, Shell } from "../workplace.ts";

export type HookName = "pre-commit" | "commit-msg" | "pre-push";

/** Where one of these is committed, `setup` may install hooks that the user's checkout does not have. */
const HOOK_MANAGERS = [".husky", ".githooks", ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml"];
/** How npx, Node and the pre-commit framework say that a tool is not installed. They exit with 1. */
const NOT_INSTALLED =
  /npx canceled due to missing packages|could not determine executable to run|Cannot find (module|package) '[^']*node_modules|`pre-commit` not found/;
const DEPENDENCIES = "node_modules";

export interface Hook {
  name: HookName;
  /** The folder of the user's own hook, as `core.hooksPath` gives it. Absent for one that `setup` may install. */
  folder?: string;
  /** A commit that the worker has not touched. */
  trusted: string;
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Husky makes a stub for every hook in its folder `_`, and keeps the real ones beside that. */
const scriptsOf = (folder: string) => (basename(folder) === "_" ? dirname(folder) : folder);

const hasHook = (folder: string, name: HookName) =>
  isExecutable(join(folder, name)) && existsSync(join(scriptsOf(folder), name));

export async function findHook(
  place: InRepository,
  name: HookName,
  trusted: string,
): Promise<Hook | undefined> {
  if (place.hooks === false) return undefined;
  const { repository } = place;
  // Our own setting, which turns hooks off, is the last of all.
  const paths = (await git(repository, ["config", "--path", "--get-all", "-z", "core.hooksPath"])).split(
    "\0",
  );
  const folder = paths.at(-3) || join(gitDirectories(repository).common, "hooks");
  if (hasHook(resolve(usersCheckout(repository), folder), name)) return { name, folder, trusted };
  if (!place.worktree?.setup.length || folder === "/dev/null") return undefined;
  const managers = HOOK_MANAGERS.map((path) =>
    path === ".husky" || path === ".githooks" ? `${path}/${name}` : path,
  );
  return (await git(repository, ["ls-tree", "--name-only", trusted, "--", ...managers]))
    ? { name, trusted }
    : undefined;
}

/** Whether what is written at `path` stays in the checkout, whatever links its content holds. */
const staysInside = (root: string, path: string) =>
  path !== root && holds(root, path) && existsSync(dirname(path)) && holds(root, realPath(dirname(path)));

/** A hook within the checkout finds the files by its own place, so the user's copy is put at that place. */
function usersHook(place: InRepository, { root }: ScratchCheckout, name: HookName, folder: string) {
  const repository = usersCheckout(place.repository);
  const scripts = resolve(root, scriptsOf(folder));
  if (isAbsolute(folder) || holds(join(root, ".git"), scripts) || !staysInside(root, scripts))
    return resolve(repository, folder, name);
  removeTree(scripts);
  cpSync(resolve(repository, scriptsOf(folder)), scripts, { recursive: true, dereference: true });
  return resolve(root, folder, name);
}

async function installedHook(
  { repository }: InRepository,
  { root }: ScratchCheckout,
  { name, trusted }: Hook,
) {
  const configured = await askGit(repository, [
    "config",
    "--file",
    join(root, ".git/config"),
    "core.hooksPath",
  ]);
  const folders = [configured ?? ".git/hooks", ".husky/_"].map((folder) => resolve(root, folder));
  for (const folder of folders.filter((one) => staysInside(root, one) && existsSync(one))) {
    const script = join(scriptsOf(folder), name);
    const path = relative(root, script);
    if (!staysInside(root, script)) continue;
    if (await git(repository, ["ls-tree", "--name-only", trusted, "--", `:(literal)${path}`])) {
      removeTree(script);
      writeFileSync(script, `${await git(repository, ["cat-file", "blob", `${trusted}:${path}`])}\n`, {
        mode: 0o755,
      });
    }
    if (hasHook(folder, name)) return join(folder, name);
  }
  return undefined;
}

export type RunHook = (args?: string[], input?: string) => Promise<CheckFact>;

/** For what a hook is handed, out of sight of what it checks. Commands have run there, and may have left a link in its place. */
export function writeHookFile({ root }: ScratchCheckout, name: string, text: string): string {
  const file = join(root, ".git", name);
  if (!staysInside(root, file)) throw new Error(`A command has replaced the git directory of ${root}.`);
  removeTree(file);
  writeFileSync(file, text, { flag: "wx" });
  return file;
}

export const readHookFile = ({ root }: ScratchCheckout, file: string): string | undefined =>
  staysInside(root, file) && statIfPresent(file)?.isFile() ? readFileSync(file, "utf8") : undefined;

/** Call it once the checkout is loaded. Undefined where there turns out to be no such hook. */
export async function readyHook(
  place: InRepository,
  checkout: ScratchCheckout,
  hook: Hook,
  shell: Shell,
): Promise<RunHook | undefined> {
  const { root } = checkout;
  const { name, folder } = hook;
  const program = folder
    ? usersHook(place, checkout, name, folder)
    : await installedHook(place, checkout, hook);
  if (!program) return undefined;
  return async (args = [], input = "") => {
    const inputFile = writeHookFile(checkout, "HOOK_INPUT", input);
    const command = `${[program, ...args].map(shellQuoted).join(" ")} < ${shellQuoted(inputFile)}`;
    // Nobody is there to answer npx's offer to download a tool, which it would take for a yes.
    const env = { npm_config_yes: "false", GIT_EDITOR: ":" };
    const fact = await shell.run(command, root, env, { label: `the ${name} hook` });
    const lacksTool = NOT_INSTALLED.test(fact.output) && !existsSync(join(root, DEPENDENCIES, ".bin"));
    return {
      ...fact,
      command: `${name} hook`,
      status: fact.status === "failed" && lacksTool ? "not_run" : fact.status,
    };
  };
}

/** For a hook that could not start, which says nothing of the work. */
export const couldNotStart = ({ command, output }: CheckFact): string =>
  `The ${command} could not start, and was skipped: ${output.trim().split("\n")[0]?.slice(0, 200)}`;
