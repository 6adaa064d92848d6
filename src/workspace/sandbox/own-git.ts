// Our own git runs outside the sandbox, and a checkout can make git run things: the config of a nested repository
// can, and so can a filter that the user pointed at one of the repository's scripts. Git is then confined too.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { withheldVariables } from "../../core/sandbox/environment.ts";
import { system } from "../../platform/system.ts";
import type { Mount } from "../../platform/systems/contract.ts";
import { statIfPresent } from "../checkout/files.ts";
import { checkoutMounts, layOut, mountsOf, searchPath, TEMPORARY } from "./layout.ts";
import type { SandboxedCheckout } from "./marker.ts";

/** They look at no file of the checkout. */
const READS_NO_FILE = (
  "cat-file check-ref-format commit-tree config diff-tree for-each-ref log ls-tree merge-base mktree rev-list " +
  "rev-parse symbolic-ref update-ref var worktree"
).split(" ");
/** They run filters and merge drivers, and enter a nested repository only if told to. */
const ENTERS_NO_REPOSITORY =
  "check-ignore checkout-index grep hash-object ls-files merge-tree read-tree status update-index write-tree".split(
    " ",
  );

export interface GitCall {
  args: string[];
  env: Record<string, string | undefined>;
}

/** In a task's own supervisor, none of the task's processes lives while git runs. */
const atRest = new Set<string>();
export const noteAtRest = (root: string): void => void atRest.add(root);

const knownDrivers = new Map<string, boolean>();

function hasDrivers(root: string, env: GitCall["env"]): boolean {
  if (!knownDrivers.has(root)) {
    const settings = execFileSync("git", ["-C", root, "config", "--list"], {
      cwd: "/",
      env,
      encoding: "utf8",
    });
    knownDrivers.set(
      root,
      /^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)=(?!git-lfs |$)/m.test(settings),
    );
  }
  return knownDrivers.get(root) === true;
}

function writableBy({ git: { own, common } }: SandboxedCheckout, env: GitCall["env"]): Mount[] {
  const objects = env.GIT_OBJECT_DIRECTORY ?? join(common, "objects");
  const index = env.GIT_INDEX_FILE ? dirname(env.GIT_INDEX_FILE) : own;
  const pointers = ["commondir", "gitdir", "HEAD", "config.worktree"].map((name) => join(own, name));
  return [...mountsOf("write", [objects, index, join(common, "lfs")]), ...mountsOf("read", pointers)];
}

/** Where git keeps the submodules that were cloned for a worktree. They are the task's own, as its files are. */
function clonedSubmodules({ git, privateGit }: SandboxedCheckout): Mount[] {
  const folder = join(git.own, "modules");
  return privateGit && statIfPresent(folder)?.isDirectory() ? mountsOf("write", [folder]) : [];
}

/** The command line and the environment for `git -C root ...settings ...args` inside a sandboxed checkout. */
export function confinedGit(
  checkout: SandboxedCheckout,
  root: string,
  settings: string[],
  call: GitCall,
): { argv: string[]; env: GitCall["env"] } {
  const { args } = call;
  const [command = ""] = args;
  const env: GitCall["env"] = { ...call.env, PATH: searchPath().join(delimiter) };
  const commandLine = (rest: string[]) => ["git", "-C", root, ...settings, "-c", "core.fsmonitor=", ...rest];
  const isTop = root === checkout.root;
  if (isTop && (READS_NO_FILE.includes(command) || args.includes("--no-filters")))
    return { argv: commandLine(args), env };

  // A sandbox costs as much as a small git command, so the plain case goes without.
  const isPlain = isTop && atRest.has(root) && !existsSync(join(root, ".gitmodules"));
  if (isPlain && ENTERS_NO_REPOSITORY.includes(command) && !hasDrivers(root, env)) {
    const shallow = args.map((arg) =>
      arg === "--ignore-submodules=none" ? "--ignore-submodules=dirty" : arg,
    );
    return { argv: commandLine(shallow), env };
  }

  const { policy, readable } = checkout;
  const alternates = (env.GIT_ALTERNATE_OBJECT_DIRECTORIES?.match(/"(\\.|[^"])*"/g) ?? []).map((path) =>
    JSON.parse(path),
  );
  // `status` enters nested repositories, and so gets to write nothing of the user's.
  const mayStore = isTop && command !== "status";
  const own = [
    ...mountsOf("read", [...readable, ...alternates, env.GIT_OBJECT_DIRECTORY]),
    ...(mayStore ? writableBy(checkout, env) : []),
    ...(isTop ? [] : clonedSubmodules(checkout)),
    ...checkoutMounts(checkout),
  ];
  const storage = mayStore ? [] : ["-c", `lfs.storage=${TEMPORARY}/lfs`];
  for (const name of withheldVariables(Object.keys(env), "git", policy)) env[name] = undefined;
  const confinement = { cwd: "/", mounts: layOut(policy, own, readable), hasNetwork: true };
  return {
    argv: system.confine(commandLine([...storage, ...args]), confinement),
    env: { ...env, TMPDIR: TEMPORARY },
  };
}
