// Runs a task's checks on some content, in a checkout that no worker has touched.
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { isGreen, isWorse, type Trial } from "../../core/cross-check/trial.ts";
import { holds } from "../../core/paths.ts";
import type { CheckFact } from "../../core/verdict/evidence.ts";
import { endingOf } from "../../core/verdict/judge.ts";
import { realDirectory } from "../../platform/paths.ts";
import { copyFiles, type ListedFile, removeTree } from "../checkout/files.ts";
import type { ScratchCheckout } from "../checkout/scratch.ts";
import { type InRepository, rootOf, type Shell } from "../workplace.ts";
import { runChecks } from "./reports.ts";
import { earlierTrial, keepTrial, keyOf, oneAtATime } from "./results.ts";

export interface Content {
  tree: string;
  /** The commit that is HEAD in the checkout. */
  head: string;
  /** Files of the task's directory that the tree lacks. */
  brought?: ListedFile[];
  /** Borrowed files that must not be there. */
  withheld?: string[];
}

export type CleanTrial = Trial & { failedSetup?: CheckFact };

/** An editable install leads to the worker's directory, whatever the checkout holds. */
function pythonPath({ root, cwd }: ScratchCheckout): Record<string, string> {
  const projects = [...new Set([cwd, root])].filter((dir) =>
    ["pyproject.toml", "setup.py"].some((name) => existsSync(join(dir, name))),
  );
  const paths = projects.map((dir) => (existsSync(join(dir, "src")) ? join(dir, "src") : dir));
  return paths.length ? { PYTHONPATH: [...paths, process.env.PYTHONPATH ?? []].flat().join(delimiter) } : {};
}

export const hasSetup = ({ worktree }: InRepository): boolean => Boolean(worktree?.setup.length);

export async function runIn(
  checkout: ScratchCheckout,
  place: InRepository,
  shell: Shell,
  { tree, head, brought = [], withheld = [] }: Content,
  { isHidden = false } = {},
): Promise<CleanTrial> {
  const { root, cwd } = checkout;
  const own = rootOf(place);
  const failedSetup = await checkout.load(tree, { head });
  if (failedSetup)
    return { checks: [], problems: [], trouble: `setup ${endingOf(failedSetup)}.`, failedSetup };
  // After `setup`, whose result may be kept for other cells.
  for (const path of withheld)
    if (holds(root, realDirectory(dirname(join(root, path))))) removeTree(join(root, path));
  copyFiles({ root: own, files: brought }, root);

  // A check that names the worker's directory by its full path would pass there, whatever is here.
  const ownPath = new RegExp(`${own.replace(/[^\w/]/g, "\\$&")}(?![\\w.-])`, "g");
  const commands = (isHidden ? place.hidden_checks : place.checks) ?? [];
  const moved = commands.map((command) => (isHidden ? command : command.replace(ownPath, () => root)));
  const env = hasSetup(place) ? {} : pythonPath(checkout);
  const trial = await runChecks(moved, { root, cwd, reports: isHidden ? [] : place.reports }, shell, {
    env,
    isHidden,
  });
  const checks = trial.checks.map((check, at) => ({
    ...check,
    command: commands[at] ?? "",
    output: check.output.replaceAll(root, own),
  }));
  return { ...trial, checks };
}

export interface Reuse {
  /** A baseline may be an earlier failure too. */
  isBaseline?: boolean;
  /** For a `verify`: only a baseline that passed is not run again. */
  isFresh?: boolean;
}

/** `run` is called only where no earlier result will do. */
export async function reusing(
  place: InRepository,
  shell: Shell,
  content: Content,
  { isBaseline, isFresh }: Reuse,
  run: () => Promise<CleanTrial>,
): Promise<CleanTrial> {
  const key = await keyOf(
    place,
    shell,
    content.tree,
    content.brought?.map(({ path, stamp }) => `${path} ${stamp}`) ?? [],
  );
  // Without `setup`, a checkout borrows ignored files, which no key holds.
  const takesPass = isBaseline || (!isFresh && hasSetup(place));
  async function result(): Promise<CleanTrial> {
    const earlier = takesPass ? earlierTrial(place, key) : undefined;
    const isPass = earlier && isGreen(earlier) && !earlier.checks.some((check) => isWorse(check));
    if (earlier && (isPass || (isBaseline && !isFresh))) return { ...earlier, reused: true };
    const trial = await run();
    keepTrial(place, key, trial);
    return trial;
  }
  return isBaseline ? oneAtATime(place, key, shell.stopping, result) : result();
}
