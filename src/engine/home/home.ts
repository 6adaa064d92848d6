import { randomUUID } from "node:crypto";
import { linkSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../core/digest.ts";
import { uuidOf } from "../../core/ids.ts";
import { UUID } from "../../core/names.ts";
import { ifPresent, makeDirectory, syncDirectory, writeDurably } from "../../platform/durable.ts";
import { system } from "../../platform/system.ts";
import { HOME_IGNORE_RULE } from "../../workspace/checkout/home-ignore.ts";

export interface Home {
  path: string;
  queue: string;
  /** The store that was named outside config.yml. It may hold a password. */
  store?: string;
}

export const configPath = (home: Home): string => join(home.path, "config.yml");
export const taskFolder = (home: Home, uuid: string, name: string | number): string =>
  join(home.path, "runs", uuid, String(name));
export const worktreePath = (home: Home, folder: string): string => join(home.path, "worktrees", folder);
/** Part of the UUID tells apart names that differ only in case, which some file systems do not. */
export const worktreeFolder = (id: string): string =>
  UUID.test(id) ? uuidOf(id) : `${id}-${uuidOf(id).slice(0, 8)}`;

/** Undefined for a folder that is no task's. */
export function uuidOfWorktree(folder: string): string | undefined {
  const id = [folder, folder.slice(0, -9)].find((id) => worktreeFolder(id) === folder);
  return id && uuidOf(id);
}

export const clonePath = (home: Home, url: string): string => join(home.path, "clones", digest(url));
export const lockPath = (home: Home, name: string): string => join(home.path, "locks", name);

/** Sets the home up on first use. Its id tells this machine's runs from those of others on the same store. */
export function openHome({ path }: Home): string {
  const file = join(path, "id");
  const read = () => ifPresent(() => readFileSync(file, "utf8").trim());
  const known = read();
  if (known) return known;
  makeDirectory(path);
  // A directory that holds other things is the user's, and keeps its mode.
  if (readdirSync(path).every((name) => ["config.yml", "queue"].includes(name))) {
    system.makePrivate(path);
    writeFileSync(join(path, ".gitignore"), HOME_IGNORE_RULE);
  }
  const draft = `${file}.${randomUUID()}`;
  writeDurably(draft, randomUUID());
  try {
    // Unlike a rename, a link never replaces the id of a process that came first.
    linkSync(draft, file);
    syncDirectory(path);
  } catch (error) {
    if (!read()) throw error;
  } finally {
    rmSync(draft);
  }
  return read() ?? "";
}
