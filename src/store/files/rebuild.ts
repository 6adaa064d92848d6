// Pointers and marks are derived from the records. They are made for a queue that Taskyard has not used before,
// and again whenever their directory has been deleted. A power cut may lose the latest, since a write syncs
// only its record. So after each start of the system, those of recent records are made sure of, once.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { marksOf } from "../../core/index/marks.ts";
import { DAY_MS } from "../../core/time.ts";
import { ifPresent, makeDirectory, syncDirectory, writeDurably } from "../../platform/durable.ts";
import { system } from "../../platform/system.ts";
import { decodeUncached } from "../codec/record.ts";
import type { Finder } from "./finder.ts";
import { allPlaces, apparentId, pathOf, readTaskFile, SHARED_DIRECTORY, SHARED_FILE } from "./folder.ts";
import type { Locks } from "./locks.ts";
import type { MarkIndex } from "./mark-index.ts";
import { pacer } from "./pace.ts";

/** The clock may have been set back since a check. */
const CLOCK_SLACK_MS = DAY_MS;
/** More than one, for a queue that a machine shares with its virtual machines. */
const CHECKS_KEPT = 8;

let bootId: string | undefined;

/** Holds an empty file for each boot, made when all pointers and marks until then were on disk. */
const checksOf = (finder: Finder) => `${finder.directory}/.checked`;

const changedAt = (path: string) => statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;

/** The latest first. */
const checksIn = (directory: string) =>
  (ifPresent(() => readdirSync(directory)) ?? [])
    .map((name) => ({ path: `${directory}/${name}`, at: changedAt(`${directory}/${name}`) }))
    .sort((a, b) => b.at - a.at);

export const isBuilt = (finder: Finder, marks: MarkIndex): boolean =>
  [finder, marks].every(({ directory }) => existsSync(`${directory}/.complete`));

/** Without `since`, it reads every record and corrects every pointer. */
async function derive(queue: string, finder: Finder, marks: MarkIndex, since?: number): Promise<void> {
  const seen = new Set<string>();
  const pace = pacer();
  for (const place of allPlaces(queue)) {
    await pace();
    if (since !== undefined && changedAt(pathOf(queue, place)) < since) continue;
    const file = await readTaskFile(queue, place, decodeUncached);
    const id = file && (file.task ? file.task.id : apparentId(file));
    if (!id || seen.has(id)) continue;
    seen.add(id);
    if (since === undefined || !finder.hasPointer(id)) finder.point(id, place.name);
    if (file.task) marks.add(id, marksOf(file.task));
  }
}

/** It only adds, and takes no task's lock, so writers carry on meanwhile. */
export async function rebuildIfNeeded(
  queue: string,
  locks: Locks,
  finder: Finder,
  marks: MarkIndex,
): Promise<void> {
  bootId ??= system.bootId();
  const check = `${checksOf(finder)}/${bootId}`;
  const isReady = () => isBuilt(finder, marks) && existsSync(check);
  if (isReady()) return;
  await locks.hold("rebuild", async () => {
    if (isReady()) return;
    const wasBuilt = isBuilt(finder, marks);
    const earlier = checksIn(checksOf(finder));
    await derive(queue, finder, marks, wasBuilt && earlier[0] ? earlier[0].at - CLOCK_SLACK_MS : undefined);
    for (const { directory } of [finder, marks]) makeDirectory(directory, SHARED_DIRECTORY);
    marks.sync();
    syncDirectory(finder.directory);
    if (!wasBuilt)
      for (const { directory } of [finder, marks]) writeDurably(`${directory}/.complete`, "", SHARED_FILE);
    for (const { path } of earlier.slice(CHECKS_KEPT)) rmSync(path, { force: true });
    mkdirSync(checksOf(finder), { recursive: true });
    writeFileSync(check, "");
  });
}
