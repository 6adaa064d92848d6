// The files that a new checkout takes from another: those that `copy` names, and those that it borrows.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { holds } from "../../core/paths.ts";
import { matcher } from "../../core/verdict/scope.ts";
import { fields, git } from "../git.ts";
import { readLedger } from "../ledger.ts";
import { usersCheckout } from "../sandbox/marker.ts";
import { type InRepository, inWorktree, rootOf } from "../workplace.ts";
import { type ListedFile, listFiles, type Supply } from "./files.ts";
import { isLinked, mendLink } from "./link.ts";

/** Past this, an ignored folder is most likely build output or a data set, and is not borrowed. */
const BORROWED_BYTES_MAX = 2_000_000_000;

/** The topmost only: a folder stands for all in it. Taskyard's own home may be among them, and is left out. */
async function untrackedIn(place: InRepository, root: string, ...flags: string[]): Promise<string[]> {
  const listed = fields(await git(root, ["ls-files", "-z", "--others", "--directory", ...flags]));
  const ours = [place.home, ...(place.ignore ?? [])].filter((folder) => holds(root, folder));
  const paths = listed
    // Git lists a folder that holds only ignored files, and then those files again.
    .filter((path, at) => !(path.endsWith("/") && listed[at + 1]?.startsWith(path)))
    .map((path) => path.replace(/\/$/, ""));
  return paths.filter((path) => {
    const file = join(root, path);
    return !ours.some((folder) => holds(file, folder) || holds(folder, file));
  });
}

/** What `copy` names in the user's checkout. A name that matches nothing is passed over. */
export async function filesToCopy(place: InRepository): Promise<Supply> {
  if (!place.copy?.length) return { root: place.repository, files: [] };
  const root = usersCheckout(place.repository);
  const isNamed = matcher(root, place.copy);
  const candidates = (await untrackedIn(place, root)).filter(isNamed);
  return { root, files: listFiles(root, candidates).filter(({ path }) => isNamed(path)) };
}

const bytesOf = (files: ListedFile[]) => files.reduce((sum, { bytes }) => sum + bytes, 0);

/** The ignored files of the task's own directory, which stand in for a `setup` that it lacks. */
export async function filesToBorrow(place: InRepository): Promise<Supply> {
  const root = rootOf(place);
  if (!existsSync(root)) return { root, files: [] };
  // A merge may come long after the run, when the repository has forgotten the worktree.
  const tip = inWorktree(place) && !isLinked(place) && readLedger(place).branch?.tip;
  if (tip) await mendLink(place, tip);
  const ignored = await untrackedIn(place, root, "--ignored", "--exclude-standard");
  // Python trusts a compiled file by its source's size and second, and could run the worker's version of a test.
  const groups = ignored
    .filter((path) => !/(^|\/)__pycache__(\/|$)/.test(path))
    .map((path) => listFiles(root, [path]));
  return { root, files: groups.filter((files) => bytesOf(files) <= BORROWED_BYTES_MAX).flat() };
}
