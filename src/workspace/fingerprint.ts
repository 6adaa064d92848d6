// Ties a verdict to exact bytes. Paths are relative to `cwd`.

import { createHash } from "node:crypto";
import { constants, existsSync, lstatSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { isAbsolute, join, resolve } from "node:path";
import { holds, relative } from "../core/paths.ts";
import { errnoOf } from "../core/refusal.ts";
import type { ArtifactFact, Evidence, Manifest } from "../core/verdict/evidence.ts";
import { realDirectory, realPath } from "../platform/paths.ts";

const CHUNK_BYTES = 1 << 20;
const GONE = ["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"];

interface Print {
  sha256: string | null;
  size: number;
  unreadable?: boolean;
}

const sha256Of = (text: string): string => createHash("sha256").update(text).digest("hex");

async function printFile(file: string, expectedBytes: number): Promise<Print> {
  // Without O_NONBLOCK, a pipe put in the file's place just now would never open.
  const handle = await open(file, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const hash = createHash("sha256");
    const chunk = Buffer.allocUnsafe(Math.min(expectedBytes, CHUNK_BYTES));
    let size = 0;
    // Bounded by the size at the start, in case something keeps appending.
    while (size < expectedBytes) {
      const { bytesRead } = await handle.read(chunk, 0, Math.min(chunk.length, expectedBytes - size));
      if (!bytesRead) break;
      hash.update(chunk.subarray(0, bytesRead));
      size += bytesRead;
    }
    return { sha256: hash.digest("hex"), size };
  } finally {
    await handle.close();
  }
}

/** Never follows a link, and opens nothing but a plain file. */
async function print(file: string): Promise<Print> {
  try {
    const stat = lstatSync(file);
    if (stat.isFile()) return await printFile(file, stat.size);
    const kind = stat.isSymbolicLink()
      ? `link ${readlinkSync(file)}`
      : `type ${stat.mode & constants.S_IFMT}`;
    return { sha256: sha256Of(`\0${kind}`), size: 0 };
  } catch (error) {
    if (GONE.includes(errnoOf(error))) return { sha256: null, size: 0 };
    if (errnoOf(error) === "EACCES") return { sha256: sha256Of("\0unreadable"), size: 0, unreadable: true };
    throw error;
  }
}

function* walk(directory: string, ignore: string[]): Generator<string> {
  for (const entry of readdirSync(directory, { withFileTypes: true })) {
    const file = join(directory, entry.name);
    if (entry.name === ".git" || ignore.includes(file)) continue;
    if (entry.isDirectory()) yield* walk(file, ignore);
    else yield file;
  }
}

function isLink(file: string): boolean {
  try {
    return lstatSync(file).isSymbolicLink();
  } catch {
    return false;
  }
}

/** An artifact's name as the evidence gives it. An absolute path may reach `cwd` through a link. */
export function artifactName(cwd: string, written: string): string {
  const file = resolve(cwd, written);
  const real = isAbsolute(written) && !holds(cwd, file) && existsSync(file) ? realPath(file) : file;
  return holds(cwd, real) ? relative(cwd, real) || "." : written;
}

export const MISSING = "is missing";

type Located = { problem: string } | { real: string; files: string[] };

function locate(cwd: string, path: string, ignore: string[]): Located {
  const file = resolve(cwd, path);
  if (!holds(cwd, file)) return { problem: "is outside the working directory" };
  try {
    const real = realPath(file);
    if (!holds(cwd, real)) return { problem: "leads outside the working directory by a link" };
    const stat = statSync(real);
    if (stat.isDirectory()) return { real, files: [...walk(real, ignore)].sort() };
    if (stat.isFile()) return { real, files: [real] };
    return { problem: `is a ${stat.isFIFO() ? "pipe" : stat.isSocket() ? "socket" : "device"}, not a file` };
  } catch (error) {
    if (!GONE.includes(errnoOf(error))) return { problem: `cannot be read (${errnoOf(error)})` };
    return { problem: isLink(file) ? "is a dangling link" : MISSING };
  }
}

/** The facts of the artifacts, and the manifest of their files and of `others`. Reads each file once. */
export async function fingerprint(
  directory: string,
  paths: string[],
  others: string[],
  ignore: string[] = [],
): Promise<{ artifacts: ArtifactFact[]; manifest: Manifest }> {
  const cwd = realDirectory(directory);
  const prints = new Map<string, Print>();
  const printOnce = async (path: string): Promise<Print> => {
    const known = prints.get(path) ?? (await print(resolve(cwd, path)));
    prints.set(path, known);
    return known;
  };

  async function inspect(path: string): Promise<ArtifactFact> {
    const found = locate(cwd, path, ignore);
    if ("problem" in found) return { path, problem: found.problem };
    if (isLink(resolve(cwd, path))) await printOnce(path);
    const listing = createHash("sha256");
    let size = 0;
    for (const file of found.files) {
      const one = await printOnce(relative(cwd, file));
      if (one.unreadable) return { path, problem: "cannot be read (EACCES)" };
      listing.update(`${one.sha256} ${relative(found.real, file)}\0`);
      size += one.size;
    }
    const sha256 = prints.get(relative(cwd, found.real))?.sha256;
    const fact = {
      path,
      size,
      sha256: found.files[0] === found.real && sha256 ? sha256 : listing.digest("hex"),
    };
    return size ? fact : { ...fact, problem: "is empty" };
  }

  const artifacts: ArtifactFact[] = [];
  for (const path of new Set(paths.map((written) => artifactName(cwd, written))))
    artifacts.push(await inspect(path));
  for (const path of others) await printOnce(path);
  return { artifacts, manifest: Object.fromEntries([...prints].map(([path, { sha256 }]) => [path, sha256])) };
}

export const hashFiles = async (cwd: string, paths: string[]): Promise<Manifest> =>
  (await fingerprint(cwd, [], paths)).manifest;

/** `ignore` is the workplace's; it matters where an artifact directory holds Taskyard's home. */
export async function changedSince(
  cwd: string,
  evidence: Evidence,
  manifest: Manifest,
  ignore?: string[],
): Promise<string[]> {
  const then = new Map(Object.entries(manifest));
  const artifacts = evidence.artifacts.map(({ path }) => path);
  const now = await fingerprint(cwd, artifacts, [...then.keys()], ignore);
  return Object.entries(now.manifest)
    .filter(([path, sha256]) => sha256 !== (then.get(path) ?? null))
    .map(([path]) => path)
    .sort();
}
