// A task's diff on request: whole, or for some runs or a path. It writes only to a scratch folder, so it is
// safe beside a supervisor.
import { holds } from "../../core/paths.ts";
import type { FileChange, Neighbour } from "../../core/verdict/evidence.ts";
import { matcher } from "../../core/verdict/scope.ts";
import { type GitOptions, privateObjects, withScratch } from "../git.ts";
import { charge, readLedger } from "../ledger.ts";
import type { Change } from "../status.ts";
import { type InRepository, inRepository, inWorktree, type Workplace } from "../workplace.ts";
import { hasWorktree } from "../worktree.ts";
import { changesOf, fileChanges, fromCwd, patchOf } from "./diff.ts";
import { countLines, type LineCounts } from "./patch.ts";
import { changesOfRuns, type RunRange } from "./runs.ts";

export interface DiffOptions {
  range?: RunRange;
  /** A file, a folder or a glob, relative to the task's directory. */
  path?: string;
  /** Counts of lines in place of the patch. */
  stat?: boolean;
  /** Leaves out what has changed since the evidence was gathered, or since an override. */
  asJudged?: boolean;
}

export interface TaskDiff {
  changed: (FileChange & Partial<LineCounts>)[];
  diff: string;
  overlapped?: string[];
}

/** The changes at `path`, and their files as a diff lists them. */
export async function selectChanges(
  place: InRepository,
  all: Change[],
  { path, stat }: DiffOptions,
  objects: GitOptions,
) {
  const matches = matcher(place.cwd, path === undefined ? [] : [path]);
  const isWanted = (file: string) => path === undefined || holds(path, file) || matches(file);
  const changes = all.filter((change) => isWanted(fromCwd(place, change.path)));
  const counts = stat ? [...(await countLines(place.repository, changes, objects))] : [];
  const lines = new Map(counts.map(([file, count]) => [fromCwd(place, file), count]));
  return {
    changes,
    files: fileChanges(place, changes).map((file) => ({ ...file, ...lines.get(file.path) })),
  };
}

export async function currentDiff(
  place: Workplace,
  neighbours: Neighbour[] = [],
  { range, path, stat, asJudged }: DiffOptions = {},
): Promise<TaskDiff> {
  const ledger = readLedger(place);
  if (!inRepository(place) || !ledger.seen) return { changed: [], diff: "" };
  const open = inWorktree(place)
    ? hasWorktree(place) && ["run", "rest"].includes(ledger.during)
    : ledger.during === "run";
  return withScratch(async (folder) => {
    const objects = privateObjects(place.repository, folder, place.ledger);
    if (open && !asJudged) await charge(place, ledger, neighbours, objects);
    const all = await (range ? changesOfRuns(place, ledger, range) : changesOf(place, ledger, objects));
    const { changes, files } = await selectChanges(place, all, { path, stat }, objects);
    return {
      changed: files,
      diff: stat ? "" : await patchOf(place, ledger, changes, objects),
      ...(ledger.overlapped.length ? { overlapped: ledger.overlapped } : {}),
    };
  });
}
