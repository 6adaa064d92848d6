// Turns what is on disk at a path into an entry that can be compared, and shown in a diff.

import { accessSync, type BigIntStats, constants, lstatSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errnoOf } from "../core/refusal.ts";
import { hashFiles } from "./fingerprint.ts";
import { type GitOptions, git, quoted, withScratch } from "./git.ts";
import { isCheckout } from "./repository.ts";
import { type Entry, GITLINK, NO_FILE, readStatus } from "./status.ts";

/** A larger untracked file is known by its size and times, so that no run waits for a data set to be copied. */
const COPIED_BYTES_MAX = 16_000_000n;
/** The coarsest file system clock. A file written more lately could change again under the same stamp. */
export const CLOCK_TICK_MS = 2000;
const FILE = "100644";
const EXECUTABLE = "100755";
const LINK = "120000";

export interface Sighting {
  path: string;
  entry: Entry;
  /** What HEAD holds at this path. */
  committed: Entry;
  /** While it stays the same, so does the entry. */
  stamp?: string;
  /** No commit can hold it: work in a nested repository, or a file that cannot be read. */
  unfit?: boolean;
  /** Ignored by git and watched all the same. It may hold secrets, so only its hash is kept. */
  sealed?: boolean;
}

/** A sighting whose content has yet to be stored: the file's own, or `text` that stands for it. */
export type Probe = Omit<Sighting, "entry"> & ({ entry: Entry } | { mode: string; text?: string });

export function statOf(file: string): BigIntStats | undefined {
  try {
    return lstatSync(file, { bigint: true });
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes(errnoOf(error))) return undefined;
    throw error;
  }
}

/** Whether an untracked file's entry is its content, and no mere description. */
export const isCopied = (file: string): boolean => (statOf(file)?.size ?? 0n) <= COPIED_BYTES_MAX;

export const stampOf = (stat?: BigIntStats): string =>
  stat ? `${stat.size} bytes, times ${stat.mtimeNs} ${stat.ctimeNs}` : "absent";

function isReadable(file: string): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

async function describeRepository(root: string): Promise<{ head?: string; lines: string[] }> {
  const { head, dirty } = await readStatus(root);
  const lines: string[] = [];
  for (const path of dirty.keys()) {
    const file = join(root, path);
    const state = isCheckout(file) ? JSON.stringify(await describeRepository(file)) : stampOf(statOf(file));
    lines.push(`${path}: ${state}\n`);
  }
  return { head, lines };
}

/** `gitMode` is git's own idea of the mode, which heeds `core.fileMode`. */
export async function probe(root: string, path: string, committed: Entry, gitMode?: string): Promise<Probe> {
  const file = join(root, path);
  const known = { path, committed };
  const unfit = (text: string): Probe => ({ ...known, mode: FILE, text, unfit: true });
  const stat = gitMode === NO_FILE ? undefined : statOf(file);
  if (!stat) {
    const misread = gitMode !== NO_FILE && path.includes("\uFFFD");
    return misread ? unfit("A file whose name is not UTF-8\n") : { ...known, entry: null };
  }
  if (stat.isSymbolicLink()) return { ...known, mode: LINK, text: readlinkSync(file) };
  if (stat.isDirectory()) {
    if (!isCheckout(file)) return { ...known, entry: null };
    const { head, lines } = await describeRepository(file);
    if (head && !lines.length) return { ...known, entry: `${GITLINK} ${head}` };
    return unfit(`A nested repository at ${head ?? "no commit"}\n${lines.join("")}`);
  }
  const stamp = stampOf(stat);
  if (!stat.isFile() || !isReadable(file)) return unfit(`A file that cannot be read: ${stamp}\n`);
  const mode = gitMode ?? (stat.mode & 0o100n ? EXECUTABLE : FILE);
  if (!committed && stat.size > COPIED_BYTES_MAX)
    return { ...known, mode, stamp, text: `A large file: ${stamp}\n` };
  return { ...known, mode, stamp: Date.now() - Number(stat.ctimeMs) > CLOCK_TICK_MS ? stamp : undefined };
}

export async function probeSealed(root: string, path: string): Promise<Probe> {
  const known = { path, committed: null, sealed: true };
  if (statOf(join(root, path))?.isDirectory() !== false) return { ...known, entry: null };
  const [sha256] = Object.values(await hashFiles(root, [path]));
  return { ...known, mode: FILE, text: `An ignored file with the SHA-256 ${sha256}\n` };
}

async function storeFiles(
  root: string,
  files: string[],
  objects: GitOptions,
  ...flags: string[]
): Promise<string[]> {
  if (!files.length) return [];
  const input = files.map((file) => `${quoted(file)}\n`).join("");
  return (await git(root, ["hash-object", "-w", ...flags, "--stdin-paths"], { ...objects, input })).split(
    "\n",
  );
}

async function storeTexts(root: string, texts: string[], objects: GitOptions): Promise<string[]> {
  if (!texts.length) return [];
  return withScratch((folder) => {
    const files = texts.map((text, index) => {
      const file = join(folder, `${index}`);
      writeFileSync(file, text);
      return file;
    });
    return storeFiles(root, files, objects, "--no-filters");
  });
}

export async function store(root: string, probes: Probe[], objects: GitOptions): Promise<Sighting[]> {
  const pending = probes.filter((one) => "mode" in one);
  const files = pending.flatMap(({ path, text }) => (text === undefined ? [path] : []));
  const texts = pending.flatMap(({ text }) => text ?? []);
  const fileIds = (await storeFiles(root, files, objects)).values();
  const textIds = (await storeTexts(root, texts, objects)).values();
  return probes.map((one) => {
    if ("entry" in one) return one;
    const { mode, text, ...rest } = one;
    return { ...rest, entry: `${mode} ${(text === undefined ? fileIds : textIds).next().value}` };
  });
}
