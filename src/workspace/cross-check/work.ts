// A task's change, as the rules read it. Paths are relative to the repository's root.
import { readFileSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Work } from "../../core/cross-check/old-tests.ts";
import { holds } from "../../core/paths.ts";
import { realPath } from "../../platform/paths.ts";
import { fields, tryGit } from "../git.ts";
import { objectsOf } from "../snapshot.ts";
import { type Change, kindOf } from "../status.ts";
import { type InRepository, rootOf } from "../workplace.ts";

const READ_BYTES_MAX = 16_000_000;

/** Undefined for all but a plain file of a size worth reading. A link is followed only within `root`. */
export function readPlain(root: string, path: string): Buffer | undefined {
  try {
    const file = realPath(join(root, path));
    const stat = statSync(file);
    return holds(realPath(root), file) && stat.isFile() && stat.size <= READ_BYTES_MAX
      ? readFileSync(file)
      : undefined;
  } catch {
    return undefined;
  }
}

function remembered<T>(read: (path: string) => Promise<T>): (path: string) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return (path) => {
    const result = known.get(path) ?? read(path);
    known.set(path, result);
    return result;
  };
}

/** `base` is the commit that the changes stand on, if there is one. */
export function workOf(place: InRepository, changes: Change[], base: string | undefined): Work {
  const root = rootOf(place);
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const ask = (args: string[]) =>
    tryGit(place.repository, args, { ...objectsOf(place), maxBuffer: READ_BYTES_MAX });
  const isInside = (path: string) => !isAbsolute(path) && !holds("..", path);
  const readNew = remembered(async (path) =>
    isInside(path) ? readPlain(root, path)?.toString() : undefined,
  );
  return {
    changed: changes.map((change) => ({ path: change.path, change: kindOf(change) })),
    readNew,
    readOld: remembered(async (path) => {
      const change = byPath.get(path);
      if (!change) return readNew(path);
      const found = change.from
        ? await ask(["cat-file", "blob", change.from.split(" ")[1] ?? ""])
        : undefined;
      return found?.code === 0 ? found.output : undefined;
    }),
    listOld: remembered(async (folder) => {
      const committed = base
        ? fields((await ask(["ls-tree", "-r", "-z", "--name-only", base, "--", folder])).output)
        : [];
      const changed = changes.filter(({ path, from }) => from && holds(folder, path)).map(({ path }) => path);
      return [...committed.filter((path) => !byPath.has(path)), ...changed];
    }),
  };
}
