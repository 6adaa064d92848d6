// With `setup_inputs`, what `setup` made is kept in the home, and copied into later checkouts.

import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, readlinkSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import picomatch from "picomatch";
import { digest } from "../../core/digest.ts";
import { holds, relative } from "../../core/paths.ts";
import { ifPresent, readJson } from "../../platform/durable.ts";
import { system } from "../../platform/system.ts";
import { type InRepository, rootOf } from "../workplace.ts";
import {
  awaitNextTick,
  changeStamp,
  copyFiles,
  type ListedFile,
  listFiles,
  removeTree,
  type Supply,
  statIfPresent,
} from "./files.ts";
import type { TrackedFile } from "./tracked.ts";

/** For each repository, and for each task. */
const RESULTS_MAX = 4;
const LISTING = "files.json";
const SEARCHED_BYTES_MAX = 1_000_000_000;

/** The same for the same inputs and commands. Undefined where `setup` must always run. */
export function setupKey(
  place: InRepository,
  setup: string[],
  tracked: TrackedFile[],
  copied: Supply,
): string | undefined {
  const globs = place.setup_inputs ?? [];
  // Each job has other ports.
  if (!globs.length || setup.some((command) => command.includes("TASKYARD_PORT"))) return undefined;
  const matches = picomatch(globs, { dot: true });
  const isInput = ({ path }: { path: string }) => matches(path) || globs.some((glob) => holds(glob, path));
  const inputs = [
    ...tracked.filter(isInput).map(({ path, mode, id }) => [path, mode, id]),
    ...copied.files.filter(isInput).map(({ path, stamp }) => [path, stamp]),
  ];
  // Inputs that name no file are a mistake, and would keep one result for ever.
  return inputs.length ? digest(setup, relative(rootOf(place), place.cwd), inputs) : undefined;
}

const sharedResultsFolder = (home: string): string => join(home, "setups");
export const ownResultsFolder = (ledger: string): string => join(ledger, "setups");

/** A `setup` that ran on a worker's content ran the worker's install scripts, so only that task may use its result. */
export type SharedWith = "any task" | "this task";

function folderOf({ home, repository, ledger }: InRepository, sharedWith: SharedWith, key: string): string {
  return sharedWith === "any task"
    ? join(sharedResultsFolder(home), digest(repository), key)
    : join(ownResultsFolder(ledger), key);
}

function readResult(folder: string): Supply | undefined {
  const files = readJson<ListedFile[]>(join(folder, LISTING));
  if (!files) return undefined;
  // The oldest results make room for new ones.
  const now = new Date();
  ifPresent(() => utimesSync(folder, now, now));
  return { root: join(folder, "files"), files };
}

/** A result that the checkout at `root` may use. */
export const findResult = (place: InRepository, key: string, root: string): Supply | undefined =>
  readResult(folderOf(place, "any task", key)) ??
  readResult(folderOf(place, "this task", key)) ??
  readResult(folderOf(place, "this task", digest(key, root)));

/** Whether the files that were `taken` from a result are still as `setup` made them. If not, the result is removed. */
export function confirmResult({ root }: Supply, taken: ListedFile[]): boolean {
  const isIntact = taken.every(({ path, stamp }) => {
    const stat = statIfPresent(`${root}/${path}`);
    return stat && changeStamp(stat) === stamp;
  });
  if (!isIntact) removeResult(dirname(root));
  return isIntact;
}

/** The listing goes first, so that nobody finds half a result. */
function removeResult(folder: string): void {
  removeTree(join(folder, LISTING));
  removeTree(folder);
}

export const listCheckout = (root: string): ListedFile[] =>
  listFiles(
    root,
    readdirSync(root).filter((name) => name !== ".git"),
  );

/** What `setup` added. Undefined if it did what no copy can repeat: change a file, or clone a submodule. */
function madeSince(root: string, before: ListedFile[]): ListedFile[] | undefined {
  const now = new Map(listCheckout(root).map((file) => [file.path, file]));
  if (before.some(({ path, stamp }) => now.get(path)?.stamp !== stamp)) return undefined;
  for (const { path } of before) now.delete(path);
  const made = [...now.values()];
  return made.some(({ path, kind }) => kind === "file" && basename(path) === ".git") ? undefined : made;
}

/** As a virtualenv does. A file that is too large to search is taken to. */
function holdsOwnPath({ root, files }: Supply): boolean {
  return files.some(({ path, kind, bytes }) => {
    const file = `${root}/${path}`;
    if (kind === "link") return readlinkSync(file).includes(root);
    return kind === "file" && (bytes > SEARCHED_BYTES_MAX || readFileSync(file).includes(root));
  });
}

const usedMs = (result: string) => statIfPresent(result)?.mtimeMs ?? 0;
const foldersIn = (folder: string) =>
  (ifPresent(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));

function makeRoomIn(folder: string): void {
  const newestFirst = foldersIn(folder).sort((a, b) => usedMs(b) - usedMs(a));
  for (const old of newestFirst.slice(RESULTS_MAX - 1)) removeResult(old);
}

/** Whoever is copying one notices, and runs `setup`. Returns how many there were. */
export function removeOldResults(home: string, beforeMs: number, dryRun: boolean): number {
  const old = foldersIn(sharedResultsFolder(home))
    .flatMap(foldersIn)
    .filter((result) => usedMs(result) <= beforeMs);
  if (!dryRun) for (const result of old) removeResult(result);
  return old.length;
}

/** Others see the whole result or none. */
async function store(folder: string, made: Supply): Promise<void> {
  makeRoomIn(dirname(folder));
  const draft = `${folder}.${randomUUID()}`;
  const files = join(draft, "files");
  try {
    mkdirSync(files, { recursive: true, mode: 0o700 });
    if (copyFiles(made, files).length < made.files.length) return;
    const paths = new Set(made.files.map(({ path }) => path));
    const listing = listCheckout(files).filter(({ path }) => paths.has(path));
    writeFileSync(join(draft, LISTING), JSON.stringify(listing), { flush: true });
    await awaitNextTick(draft);
    system.rename(draft, folder);
  } finally {
    removeTree(draft);
  }
}

/** Call it straight after `setup`, with the checkout's files from before. Undefined where nothing can be kept. */
export async function keepResult(
  place: InRepository,
  key: string,
  root: string,
  before: ListedFile[],
  sharedWith: SharedWith,
): Promise<Supply | undefined> {
  try {
    const files = madeSince(root, before);
    if (!files) return undefined;
    const isMovable = !holdsOwnPath({ root, files });
    // No other task will ever have this path.
    if (!isMovable && sharedWith === "any task") return undefined;
    const folder = folderOf(place, sharedWith, isMovable ? key : digest(key, root));
    await store(folder, { root, files });
    return readResult(folder);
  } catch {
    // It is only a saving: with a full disk or a file that cannot be read, `setup` runs again next time.
    return undefined;
  }
}
