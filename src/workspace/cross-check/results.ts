// What checks gave in a clean checkout, kept in the home, so that the same content is not checked twice.

import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Trial, wasKilled } from "../../core/cross-check/trial.ts";
import { digest } from "../../core/digest.ts";
import { relative } from "../../core/paths.ts";
import { ifPresent } from "../../platform/durable.ts";
import { waitForLock } from "../../platform/lock.ts";
import { system } from "../../platform/system.ts";
import { filesToCopy } from "../checkout/untracked.ts";
import { type InRepository, rootOf, type Shell } from "../workplace.ts";

const KEPT_MAX = 200;
/** The machine changes too, in ways that no key holds. */
const KEPT_MS_MAX = 24 * 3600_000;
/** These differ from one job or shell to the next, and change nothing that a check finds. */
const PASSING_VARIABLES = /^(TASKYARD_|GIT_TRACE2|(OLD)?PWD$|SHLVL$|_$)/;

const folderOf = ({ home }: InRepository) => join(home, "checked");

/** `extras` stand for the files that the checkout gets beside the tree. */
export async function keyOf(
  place: InRepository,
  shell: Shell,
  tree: string,
  extras: string[],
): Promise<string> {
  const { repository, checks, reports, sandbox, worktree } = place;
  const environment = Object.entries({ ...process.env, ...shell.commandEnv }).filter(
    ([name]) => !PASSING_VARIABLES.test(name),
  );
  const copied = (await filesToCopy(place)).files.map(({ path, stamp }) => [path, stamp]);
  const commands = [relative(rootOf(place), place.cwd), checks, worktree?.setup ?? [], reports ?? []];
  return digest(repository, tree, extras, commands, sandbox, copied, environment.sort());
}

export function earlierTrial(place: InRepository, key: string): Trial | undefined {
  const file = join(folderOf(place), `${key}.json`);
  try {
    return Date.now() - statSync(file).mtimeMs < KEPT_MS_MAX
      ? JSON.parse(readFileSync(file, "utf8"))
      : undefined;
  } catch {
    // It is not written durably, so a power cut may leave anything.
    return undefined;
  }
}

function prune(folder: string): void {
  const names = readdirSync(folder);
  if (names.length <= KEPT_MAX) return;
  const timeOf = (name: string) => ifPresent(() => statSync(join(folder, name)).mtimeMs) ?? 0;
  const oldestFirst = names.map((name) => ({ name, ms: timeOf(name) })).sort((a, b) => a.ms - b.ms);
  for (const { name } of oldestFirst.slice(0, -KEPT_MAX / 2)) rmSync(join(folder, name), { force: true });
}

/** Replaces the earlier result, so that a pass does not outlive a later failure. */
export function keepTrial(place: InRepository, key: string, trial: Trial): void {
  const file = join(folderOf(place), `${key}.json`);
  const isWhole = trial.checks.every(
    (check) => check.status === "passed" || (check.status === "failed" && !wasKilled(check)),
  );
  rmSync(file, { force: true });
  if (trial.trouble || !isWhole) return;
  mkdirSync(folderOf(place), { recursive: true, mode: 0o700 });
  // A failure's message is not masked, and may hold a secret.
  const text = JSON.stringify(trial, (name, value) => (name === "message" ? undefined : value));
  writeFileSync(`${file}.${process.pid}`, text, { mode: 0o600 });
  system.rename(`${file}.${process.pid}`, file);
  prune(folderOf(place));
}

/** Tasks that start from one base tend to end together. The first runs the baseline, and the rest wait for it. */
export async function oneAtATime<T>(
  place: InRepository,
  key: string,
  stopping: AbortSignal | undefined,
  act: () => Promise<T>,
): Promise<T> {
  mkdirSync(folderOf(place), { recursive: true, mode: 0o700 });
  const lock = await waitForLock(
    join(folderOf(place), `${key}.lock`),
    stopping ?? new AbortController().signal,
  );
  try {
    return await act();
  } finally {
    lock?.release();
  }
}
