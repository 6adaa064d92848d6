import { resolve } from "node:path";
import { isWithin } from "../core/rows.ts";
import { verdictOf, workDirOf } from "../core/state.ts";
import type { Task } from "../core/task.ts";
import type { Context } from "./context.ts";
import { allDependenciesOf } from "./facts.ts";
import { readAccepted, readEvidence } from "./run-files.ts";

/** The accepted artifacts of a task's dependencies that now match no version that any of them had accepted. */
export async function changedAcceptedFiles(context: Context, task: Task): Promise<string[]> {
  const versions = new Map<string, Set<string | null>>();
  const relied = new Set<string>();
  for (const dependency of await allDependenciesOf(context, task)) {
    const verdict = verdictOf(dependency);
    // Work in a worktree travels as a commit, which cannot change.
    if (verdict?.kind !== "accepted" || (verdict.commit && !dependency.taskyard.worktree?.merged)) continue;
    const cwd = (verdict.commit ? dependency.taskyard.input?.cwd : workDirOf(dependency)) ?? "";
    const artifacts = verdict.commit ? [] : (verdict.artifacts ?? []).map(({ path }) => resolve(cwd, path));
    const gathered = await (verdict.override ? readAccepted : readEvidence)(context, dependency, verdict.run);
    for (const [name, sha256] of Object.entries(gathered?.manifest ?? {})) {
      const path = resolve(cwd, name);
      versions.set(path, (versions.get(path) ?? new Set<string | null>()).add(sha256));
      if (artifacts.some((artifact) => isWithin(path, artifact))) relied.add(path);
    }
  }
  if (relied.size === 0) return [];
  const { hashFiles } = await import("../workspace/fingerprint.ts");
  const current = await hashFiles(
    "/",
    [...relied].map((path) => path.slice(1)),
  );
  return [...relied].filter((path) => !versions.get(path)?.has(current[path.slice(1)] ?? null));
}
