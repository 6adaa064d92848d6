// Listing, copying and removing whole trees of files, whatever a task's commands have made of them.

import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { holds, relative } from "../../core/paths.ts";
import { errnoOf } from "../../core/refusal.ts";

export interface ListedFile {
  /** From the root of its tree. */
  path: string;
  kind: "file" | "link" | "folder";
  /** Any write changes it, also one through a hard link or one that puts the file's dates back. */
  stamp: string;
  bytes: number;
  modifiedMs: number;
}

/** Files that git does not put in a checkout, and where they come from. */
export interface Supply {
  root: string;
  files: ListedFile[];
}

export const statIfPresent = (file: string): Stats | undefined => lstatSync(file, { throwIfNoEntry: false });

export const changeStamp = (stat: Stats): string =>
  stat.isDirectory() ? "folder" : `${stat.ino} ${stat.ctimeMs}`;

/** Whether one of the folders on the way to `path` is a link, which may lead anywhere. */
export function isBeyondLink(root: string, path: string): boolean {
  for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
    try {
      if (lstatSync(join(root, folder)).isSymbolicLink()) return true;
    } catch {
      // What is not there is no link.
    }
  }
  return false;
}

const isDenied = (error: unknown) => ["EACCES", "EPERM"].includes(errnoOf(error));

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (isDenied(error)) return [];
    throw error;
  }
}

/** `paths` and all below them, each folder before its content. Links are not followed; pipes and sockets are left out. */
export function listFiles(root: string, paths: string[]): ListedFile[] {
  const files: ListedFile[] = [];
  function visit(path: string): void {
    const stat = statIfPresent(`${root}/${path}`);
    const kind = stat?.isFile() ? "file" : stat?.isSymbolicLink() ? "link" : stat?.isDirectory() && "folder";
    if (!stat || !kind) return;
    files.push({ path, kind, stamp: changeStamp(stat), bytes: stat.size, modifiedMs: stat.mtimeMs });
    if (kind === "folder") for (const name of namesIn(`${root}/${path}`)) visit(`${path}/${name}`);
  }
  for (const path of paths) if (!isBeyondLink(root, path)) visit(path);
  return files;
}

/** A link into its own tree leads to the same place in the new one, and any other to where it led. */
function movedLink(from: string, to: string, path: string): string {
  const written = readlinkSync(join(from, path));
  const target = resolve(from, dirname(path), written);
  if (!holds(from, target)) return target;
  return isAbsolute(written) ? join(to, relative(from, target)) : written;
}

/**
 * Never overwrites, and never writes through a link. No copy is dated after `latestMs`, so that
 * tools such as make take nothing for built from sources that it has not seen. Returns what it copied.
 */
export function copyFiles({ root, files }: Supply, to: string, latestMs = Infinity): ListedFile[] {
  const folders = new Map([[".", true]]);
  function makeFolder(path: string): boolean {
    if (!folders.has(path)) {
      const hasParent = makeFolder(dirname(path));
      const stat = hasParent ? statIfPresent(`${to}/${path}`) : undefined;
      if (hasParent && !stat) mkdirSync(`${to}/${path}`);
      folders.set(path, hasParent && (stat?.isDirectory() ?? true));
    }
    return folders.get(path) === true;
  }
  function copy({ path, kind, modifiedMs }: ListedFile): boolean {
    if (kind === "folder") return makeFolder(path);
    if (!makeFolder(dirname(path))) return false;
    const target = `${to}/${path}`;
    try {
      if (kind === "link") symlinkSync(movedLink(root, to, path), target);
      else {
        copyFileSync(`${root}/${path}`, target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
        const seconds = Math.min(modifiedMs, latestMs) / 1000;
        utimesSync(target, seconds, seconds);
      }
      return true;
    } catch (error) {
      if (isDenied(error) || ["EEXIST", "ENOENT"].includes(errnoOf(error))) return false;
      throw error;
    }
  }
  return files.filter(copy);
}

/** The task's directory may be one that no commit holds yet. Nothing is made beyond a link. */
export function makeFolderIn(root: string, folder: string): void {
  const path = relative(root, folder) || ".";
  copyFiles({ root, files: [{ path, kind: "folder", stamp: "", bytes: 0, modifiedMs: 0 }] }, root);
}

function makeWritable(folder: string): void {
  if (!statIfPresent(folder)?.isDirectory()) return;
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) makeWritable(join(folder, entry.name));
}

/** Read-only folders too, such as Go's module cache and Bazel leave. */
export function removeTree(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    makeWritable(path);
    rmSync(path, { recursive: true, force: true });
  }
}

/** A file system's clock moves in ticks. After this, a write cannot leave a stamp that was just taken as it is. */
export async function awaitNextTick(folder: string): Promise<void> {
  const file = join(folder, "tick");
  const now = () => {
    writeFileSync(file, "tick");
    return lstatSync(file).ctimeMs;
  };
  for (const first = now(); now() === first; ) await sleep(1);
  rmSync(file);
}
