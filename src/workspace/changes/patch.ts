// Turns changes into a patch that `git apply` takes, also after it has travelled as JSON.

import { isUtf8 } from "node:buffer";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type GitOptions, git, terminated, tryGit, withScratch } from "../git.ts";
import { gitDirectories } from "../git-files.ts";
import { type Change, GITLINK } from "../status.ts";
import { bulkLast, SMALL } from "./order.ts";

const DIFF_BYTES_MAX = 16_000_000;
const CUT_NOTE = "[The diff is cut here, at its limit of 16 MB. The list of changed files is complete.]\n";
export const NOT_UTF8 =
  "# The next file is not UTF-8. Here it is read as Latin-1, and its exact bytes follow.\n";

/** One tree holds both sides, as `a/` and `b/`. An entry that they share keeps either from being empty. */
function bothSides(changes: Change[]): string {
  const filler = (changes[0]?.from ?? changes[0]?.to)?.replace(/^\d+/, GITLINK) ?? null;
  const all = [{ path: ".taskyard-filler", from: filler, to: filler }, ...changes];
  const side = (name: string, key: "from" | "to") =>
    all.flatMap((change) => (change[key] ? [`${change[key]}\t${name}/${change.path}`] : []));
  return terminated([...side("a", "from"), ...side("b", "to")]);
}

/** One for each file, as text in which a character stands for a byte. */
const sectionsOf = (bytes: Buffer) => bytes.toString("latin1").split(/^(?=diff --git )/m);

/** JSON cannot carry a line that is not UTF-8, so such a file goes as git's binary patch, with its lines as a comment. */
async function asText(bytes: Buffer, allBinary: () => Promise<Buffer>): Promise<string> {
  if (isUtf8(bytes)) return bytes.toString();
  const binary = sectionsOf(await allBinary());
  const sections = sectionsOf(bytes).map((section, index) => {
    const own = Buffer.from(section, "latin1");
    if (isUtf8(own)) return own.toString();
    const lines = section.slice(section.search(/^@@/m)).replace(/(^|\n)(?=.)/gs, "$1# ");
    return NOT_UTF8 + lines + Buffer.from(binary[index] ?? "", "latin1").toString();
  });
  return sections.join("");
}

/** `use` gets the two sides as arguments for `git diff-tree`. */
function withSides<T>(
  root: string,
  changes: Change[],
  objects: GitOptions,
  use: (sides: string[]) => Promise<T>,
) {
  return withScratch(async (folder) => {
    const options = {
      env: { ...objects.env, GIT_INDEX_FILE: join(folder, "index") },
      settings: ["core.splitIndex=false", "core.sparseCheckout=false", "core.fsmonitor="],
    };
    await git(root, ["update-index", "-z", "--index-info"], { ...options, input: bothSides(changes) });
    const tree = await git(root, ["write-tree"], options);
    return use([`${tree}:a`, `${tree}:b`, "--"]);
  });
}

async function diffOfSides(root: string, sides: string[], objects: GitOptions, bytesMax: number) {
  const diff = async (cwd: string, options: GitOptions, ...flags: string[]) => {
    const args = ["diff-tree", "--patch", "--find-renames", "--ignore-submodules=none", ...flags, ...sides];
    const { code, bytes, truncated, failure } = await tryGit(cwd, args, options);
    if (code !== 0 && !truncated) throw new Error(failure);
    return { bytes: truncated ? bytes.subarray(0, bytes.lastIndexOf("\n") + 1) : bytes, isCut: truncated };
  };
  const settings = [`core.bigFileThreshold=${DIFF_BYTES_MAX}`];
  const { bytes, isCut } = await diff(root, { ...objects, settings, maxBuffer: bytesMax });
  // In a work tree of its own, so that no attribute of the repository's makes a file text again.
  const allBinary = () =>
    withScratch(async (folder) => {
      writeFileSync(join(folder, ".gitattributes"), "* -diff\n");
      const own = {
        GIT_DIR: gitDirectories(root).own,
        GIT_WORK_TREE: folder,
        GIT_INDEX_FILE: join(folder, "index"),
      };
      return (await diff(folder, { env: { ...objects.env, ...own } }, "--binary")).bytes;
    });
  return { isCut, text: isCut ? bytes.toString() : await asText(bytes, allBinary) };
}

const diffOf = (root: string, changes: Change[], objects: GitOptions, bytesMax: number) =>
  withSides(root, changes, objects, (sides) => diffOfSides(root, sides, objects, bytesMax));

async function withSizes(root: string, changes: Change[], objects: GitOptions) {
  const ids = changes.flatMap(({ from, to }) => [from, to].map((entry) => entry?.split(" ")[1] ?? "none"));
  const input = `${ids.join("\n")}\n`;
  const sizes = (await git(root, ["cat-file", "--batch-check=%(objectsize)"], { ...objects, input })).split(
    "\n",
  );
  const sizeAt = (index: number) => Number(sizes[index]) || 0;
  return changes.map((change, at) => ({ ...change, bytes: Math.max(sizeAt(2 * at), sizeAt(2 * at + 1)) }));
}

/**
 * Paths are relative to the repository's root, as `git apply` wants them.
 * `commits` are two that differ by just these changes, which saves making a tree of them.
 */
export async function patchFor(
  root: string,
  changes: Change[],
  objects: GitOptions,
  commits?: [older: string, newer: string],
): Promise<string> {
  if (!changes.length) return "";
  if (changes.length <= SMALL.files) {
    const { text, isCut } = await (commits
      ? diffOfSides(root, [...commits, "--"], objects, SMALL.bytes)
      : diffOf(root, changes, objects, SMALL.bytes));
    if (!isCut) return text;
  }
  let patch = "";
  let room = DIFF_BYTES_MAX - CUT_NOTE.length;
  for (const part of bulkLast(await withSizes(root, changes, objects))) {
    const { text, isCut } = room > 0 ? await diffOf(root, part, objects, room) : { text: "", isCut: true };
    patch += text;
    room -= Buffer.byteLength(text);
    if (isCut) return patch + CUT_NOTE;
  }
  return patch;
}

export interface LineCounts {
  added: number;
  removed: number;
}

/** By path; a binary file has none. Unlike a patch, it has no limit. */
export async function countLines(
  root: string,
  changes: Change[],
  objects: GitOptions,
): Promise<Map<string, LineCounts>> {
  if (!changes.length) return new Map();
  return withSides(root, changes, objects, async (sides) => {
    const output = await git(root, ["diff-tree", "-r", "-z", "--numstat", "--no-renames", ...sides], objects);
    const rows = [...output.matchAll(/(?<=^|\0)(\d+)\t(\d+)\t([^\0]+)/g)];
    return new Map(
      rows.map(([, added, removed, path = ""]) => [path, { added: Number(added), removed: Number(removed) }]),
    );
  });
}
