// A git directory that reads a repository's history and settings, and shares nothing that can be written:
// its config, hooks, refs, stash and new objects are its own.
import { copyFileSync, cpSync, existsSync, mkdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git, quoted } from "../git.ts";
import { gitDirectories } from "../git-files.ts";

const SHA256_LENGTH = 64;

/** What git or a filter looks for in the directory itself. */
const COPIED = ["shallow", "info/exclude", "info/attributes", "git-crypt"];

/** That of a task's worktree. */
export const privateGitFolder = (ledger: string): string => join(ledger, "git");

export interface PrivateGit {
  /** The checkout whose history and settings it reads. */
  source: string;
  /** The checkout that it serves. */
  root: string;
  head: string;
  /** Absent for a detached HEAD. */
  branch?: string;
  /** As `refsOf` gives them. */
  refs: string;
  /** Further folders that have an `objects` folder. */
  objects?: string[];
}

/** In the form of git's `packed-refs`. */
export const refsOf = (source: string): Promise<string> =>
  git(source, [
    "for-each-ref",
    "--format=%(objectname) %(refname)",
    "refs/heads",
    "refs/tags",
    "refs/remotes",
  ]);

function configOf({ source, root, head }: PrivateGit): string {
  const { own, common } = gitDirectories(source);
  const isSha256 = head.length === SHA256_LENGTH;
  return [
    "[include]",
    `path = ${quoted(join(common, "config"))}`,
    `path = ${quoted(join(own, "config.worktree"))}`,
    "[core]",
    `repositoryFormatVersion = ${isSha256 ? 1 : 0}`,
    "bare = false",
    `worktree = ${quoted(root)}`,
    "fsmonitor =",
    ...(isSha256 ? ["[extensions]", "objectFormat = sha256"] : []),
    "[gc]",
    "auto = 0",
    "",
  ].join("\n");
}

/** Writes no index, and starts no process. */
export function writePrivateGit(directory: string, wanted: PrivateGit): void {
  const { own, common } = gitDirectories(wanted.source);
  for (const folder of ["objects/info", "refs/heads", "refs/tags", "hooks", "info"])
    mkdirSync(join(directory, folder), { recursive: true });
  const copy = (from: string, name: string) =>
    existsSync(join(from, name)) && cpSync(join(from, name), join(directory, name), { recursive: true });
  for (const name of COPIED) copy(common, name);
  copy(own, "info/sparse-checkout");

  const stores = [common, ...(wanted.objects ?? [])].map((folder) => join(folder, "objects"));
  // Git LFS finds its own objects through this file too, and cannot read a quoted path.
  const alternates = stores
    .filter(existsSync)
    .map((store) => `${store.includes("\n") ? quoted(store) : store}\n`);
  const files = {
    config: configOf(wanted),
    "packed-refs": wanted.refs && `${wanted.refs}\n`,
    "objects/info/alternates": alternates.join(""),
    HEAD: wanted.branch ? `ref: refs/heads/${wanted.branch}\n` : `${wanted.head}\n`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
}

/** With its date, by which git tells which files it must read again. */
export function copyIndex(from: string, to: string): void {
  copyFileSync(from, to);
  const { atime, mtime } = statSync(from);
  utimesSync(to, atime, mtime);
}
