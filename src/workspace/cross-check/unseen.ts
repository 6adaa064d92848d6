// What a worker can do to the tests, or to the hooks, where git does not look.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isManifest } from "../../core/cross-check/manifests.ts";
import { shadowsTool } from "../../core/cross-check/old-tests.ts";
import type { Reach } from "../../core/cross-check/reach.ts";
import { looksPlanted, roleByName } from "../../core/cross-check/test-files.ts";
import { relative } from "../../core/paths.ts";
import { matcher } from "../../core/verdict/scope.ts";
import { ifPresent } from "../../platform/durable.ts";
import { listFiles } from "../checkout/files.ts";
import { fields, git } from "../git.ts";
import { gitDirectories } from "../git-files.ts";
import { statOf } from "../probe.ts";
import { type InRepository, rootOf } from "../workplace.ts";
import { isTaskyardsOwn } from "./own-files.ts";
import { isSinceStart } from "./start.ts";

export interface Unseen {
  /** Ignored files that a runner would pick up. */
  planted: string[];
  /** Tracked tests that changed after git was told not to look at them. */
  hidden: string[];
}

export async function unseenTests(place: InRepository, reach: Reach): Promise<Unseen> {
  const root = rootOf(place);
  const isNew = isSinceStart(place);
  const [ignored = [], tracked = []] = (
    await Promise.all([
      git(root, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]),
      git(root, ["ls-files", "-z", "-v"]),
    ])
  ).map(fields);
  const isCopied = matcher(root, place.copy ?? []);
  const candidates = ignored.flatMap((path) => {
    if (isTaskyardsOwn(place, root, path)) return [];
    if (!path.endsWith("/")) return [path];
    // An ignored folder among the tests may ignore itself.
    const folder = path.slice(0, -1);
    return roleByName(folder) === "case" ? listFiles(root, [folder]).map((file) => file.path) : [];
  });
  const isTest = (path: string) =>
    roleByName(path) || isManifest(path) || reach.scripts.has(path) || reach.makefiles.has(path);
  // `S` is skip-worktree, which a sparse checkout sets too, and a small letter is assume-unchanged.
  const isChanged = (tag: string, path: string) =>
    isNew(join(root, path)) || (tag !== "S" && !statOf(join(root, path)));
  const isPickedUp = (path: string) =>
    looksPlanted(path) ||
    reach.makefiles.has(path) ||
    shadowsTool(path, reach) ||
    (isManifest(path) && !path.includes("node_modules/"));
  return {
    planted: candidates.filter((path) => isPickedUp(path) && !isCopied(path) && isNew(join(root, path))),
    hidden: tracked
      .filter((line) => line[0] !== "H" && isTest(line.slice(2)) && isChanged(line[0] ?? "", line.slice(2)))
      .map((line) => line.slice(2)),
  };
}

/** In a shared checkout. A worktree's are among its `outside` changes. */
export function changedHooks(place: InRepository): string[] {
  if (place.worktree) return [];
  const { common } = gitDirectories(place.repository);
  const inside = (folder: string) =>
    (ifPresent(() => readdirSync(join(common, folder))) ?? []).map((name) => join(common, folder, name));
  // The other two change what git hands out as an old file.
  const files = [
    ...inside("hooks").filter((file) => !file.endsWith(".sample")),
    ...inside("refs/replace"),
    join(common, "info/attributes"),
  ];
  return files.filter(isSinceStart(place)).map((file) => relative(place.cwd, file));
}
