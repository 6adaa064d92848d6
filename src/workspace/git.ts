import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { inheritable, RUN_VARIABLE } from "../core/run/environment.ts";
import { gitDirectories, tipOnFile } from "./git-files.ts";
import { runToEnd } from "./git-process.ts";
import { sandboxAround } from "./sandbox/marker.ts";

const OUTPUT_BYTES_MAX = 500_000_000;

/** Set inside a git hook, for one, where they would turn us to another repository or index. */
const REDIRECTS =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX|GRAFT_FILE|SHALLOW_FILE|QUARANTINE_PATH|DIFF_OPTS|\w+_PATHSPECS)$/;

const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.longpaths=true",
  "core.quotePath=false",
  "core.safecrlf=false",
  "maintenance.auto=false",
];

export interface GitOptions {
  input?: string;
  env?: Record<string, string>;
  settings?: string[];
  maxBuffer?: number;
  /** After which git and all that it started are ended. */
  timeoutMs?: number;
}

/** For commands whose exit code is an answer. `root` is the top of a checkout. */
export async function tryGit(root: string, args: string[], options: GitOptions = {}) {
  const inherited = Object.entries({
    ...inheritable(process.env),
    [RUN_VARIABLE]: process.env[RUN_VARIABLE],
  }).filter(([name]) => !REDIRECTS.test(name));
  const settings = [...SETTINGS, ...(options.settings ?? [])].flatMap((setting) => ["-c", setting]);
  const env = {
    ...Object.fromEntries(inherited),
    // Or `git status` would rewrite the user's index.
    GIT_OPTIONAL_LOCKS: "0",
    GIT_TERMINAL_PROMPT: "0",
    // A worktree that has lost its `.git` must not be taken for the repository around it.
    GIT_CEILING_DIRECTORIES: dirname(root),
    ...options.env,
  };
  const sandboxed = sandboxAround(root);
  const call = sandboxed
    ? (await import("./sandbox/own-git.ts")).confinedGit(sandboxed, root, settings, { args, env })
    : { argv: ["git", "-C", root, ...settings, ...args], env };
  const { input, maxBuffer = OUTPUT_BYTES_MAX, timeoutMs } = options;
  const { cause, ...end } = await runToEnd(call.argv, { env: call.env, input, maxBuffer, timeoutMs });
  return { ...end, output: end.bytes.toString(), failure: `git ${args[0]} failed in ${root}: ${cause}` };
}

export async function git(root: string, args: string[], options?: GitOptions): Promise<string> {
  const { code, output, failure } = await tryGit(root, args, options);
  if (code !== 0) throw new Error(failure);
  return output.replace(/\n$/, "");
}

/** For commands that say "no" with exit code 1. */
export async function askGit(
  root: string,
  args: string[],
  options?: GitOptions,
): Promise<string | undefined> {
  const { code, output, failure } = await tryGit(root, args, options);
  if (code !== 0 && code !== 1) throw new Error(failure);
  return code === 0 ? output.replace(/\n$/, "") : undefined;
}

export const fields = (output: string): string[] => output.split("\0").filter(Boolean);
export const terminated = (items: string[]): string => items.map((item) => `${item}\0`).join("");

/** Git's C-style quoting, for the few inputs that have no `-z`. */
export const quoted = (path: string): string =>
  `"${path.replace(/["\\\n\r]/g, (character) => JSON.stringify(character).slice(1, -1))}"`;

/** Undefined where that name stands for nothing. */
export const objectAt = (root: string, name: string): Promise<string | undefined> =>
  askGit(root, ["rev-parse", "--quiet", "--verify", name]);

export const tipOf = async (root: string, branch: string): Promise<string | undefined> =>
  tipOnFile(root, branch) ?? objectAt(root, `refs/heads/${branch}^{commit}`);

/** As `Promise.all`, but a failure waits for the others, so that no git is left at work. */
export async function together<T extends readonly unknown[] | []>(steps: T) {
  await Promise.allSettled(steps);
  return Promise.all(steps);
}

export const isAncestor = async (root: string, older: string, newer: string, options?: GitOptions) =>
  older === newer ||
  (await askGit(root, ["merge-base", "--is-ancestor", older, newer], options)) !== undefined;

/** Git then reads the repository's objects and those in `others`, and writes only to `folder`. */
export function privateObjects(repository: string, folder: string, ...others: string[]): GitOptions {
  mkdirSync(join(folder, "objects"), { recursive: true, mode: 0o700 });
  const readable = [gitDirectories(repository).common, ...others];
  return {
    env: {
      GIT_OBJECT_DIRECTORY: join(folder, "objects"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: readable
        .map((other) => quoted(join(other, "objects")))
        .join(delimiter),
    },
  };
}

export async function withScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "taskyard-"));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
