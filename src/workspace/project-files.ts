// Finds the `taskyard.yml` files that hold in a directory. What they say is read elsewhere.

import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, posix, sep } from "node:path";
import { PROJECT_FILE_BYTES_MAX } from "../core/limits.ts";
import { relative } from "../core/paths.ts";
import { PROJECT_FILE } from "../core/project/file-terms.ts";
import { invalid, messageOf, Refusal } from "../core/refusal.ts";
import { ifPresent } from "../platform/durable.ts";
import { realPath } from "../platform/paths.ts";
import { gitDirectories } from "./git-files.ts";

export interface ProjectFile {
  /** For messages. */
  path: string;
  /** Relative to the repository's root. */
  directory: string;
  text: string;
}

export const tooLarge = (path: string): Refusal =>
  new Refusal("limit_exceeded", `${path} is past the limit of ${PROJECT_FILE_BYTES_MAX / 1024} KB.`);

function textOf(path: string): string | undefined {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat?.isFile()) return undefined;
  if (stat.size > PROJECT_FILE_BYTES_MAX) throw tooLarge(path);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw invalid(`${path} cannot be read as UTF-8 text: ${messageOf(error)}. Correct the file.`);
  }
}

/** From the root down to `cwd`, which is a real path at or below it. */
function projectFilesAbove(cwd: string, root: string): ProjectFile[] {
  const steps = relative(root, cwd).split(sep).filter(Boolean);
  return Array.from({ length: steps.length + 1 }, (_, depth) =>
    posix.join(".", ...steps.slice(0, depth)),
  ).flatMap((directory) => {
    const path = join(root, directory, PROJECT_FILE);
    const text = textOf(path);
    // Passed over in silence, it would let work be accepted without the project's checks.
    const misnamed = path.replace(/yml$/, "yaml");
    if (text === undefined && existsSync(misnamed))
      throw invalid(`${misnamed} is not read. Rename it to ${PROJECT_FILE}.`);
    return text === undefined ? [] : [{ path, directory, text }];
  });
}

/** What is trusted: a repository with all its worktrees, by its first checkout; outside one, the directory. */
export function trustedAs(cwd: string, repository: string | undefined): string {
  if (!repository) return cwd;
  const common = ifPresent(() => realPath(gitDirectories(repository).common));
  return common && basename(common) === ".git" ? dirname(common) : (common ?? repository);
}

/** Outside a repository only the directory's own file holds. */
export function projectIn({ cwd, repository }: { cwd: string; repository?: string }) {
  const files = projectFilesAbove(cwd, repository ?? cwd);
  return { files, trustedAs: files.length > 0 ? trustedAs(cwd, repository) : cwd };
}
