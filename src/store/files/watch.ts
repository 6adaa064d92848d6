import { statSync } from "node:fs";
import type { Task } from "../../core/task/task.ts";
import { watchDirectory } from "../../platform/watch.ts";
import { ifPossible } from "./failure.ts";
import { isTaskName, readTaskFile } from "./folder.ts";
import { JOURNAL, JournalReader } from "./journal.ts";
import { pacer } from "./pace.ts";

const POLL_MS = 250;
/** Time for a writer to get from its file to the journal, which says whose file it was. */
const SETTLE_MS = 25;

export const changedAt = (directory: string): number | undefined =>
  ifPossible(() => statSync(directory, { throwIfNoEntry: false }))?.mtimeMs;

/** Tells of our own writes from the journal, and of other programs' once `adopt` has had them. */
export function watchQueue(
  queue: string,
  listener: (uuid?: string) => void,
  adopt: (task: Task) => Promise<unknown>,
): () => void {
  const journal = new JournalReader(queue);
  const unexplained = new Set<string>();
  let lastChange = changedAt(queue);
  let isStopped = false;
  journal.read();

  function tell(uuid?: string): void {
    if (!isStopped) listener(uuid);
  }

  function readJournal(): void {
    const entries = journal.read();
    for (const { name } of entries ?? []) unexplained.delete(name);
    for (const uuid of new Set(entries?.map((entry) => entry.uuid) ?? [undefined])) tell(uuid);
  }

  async function adoptAll(names: string[]): Promise<void> {
    const pace = pacer();
    for (const name of names) {
      const task = isStopped ? undefined : (await readTaskFile(queue, { location: "queue", name }))?.task;
      if (task) await adopt(task);
      await pace();
    }
  }

  const settle = setTimeout(async () => {
    const names = [...unexplained];
    unexplained.clear();
    // A watch is a hint, and has nobody to report a failure to.
    await adoptAll(names).catch(() => undefined);
    if (names.length > 0) tell();
  }, SETTLE_MS).unref();

  const watcher = watchDirectory(queue, (name) => {
    if (name === JOURNAL) readJournal();
    if (!isTaskName(name)) return;
    if (unexplained.size === 0) settle.refresh();
    unexplained.add(name);
  });

  const poll = setInterval(() => {
    const change = watcher ? lastChange : changedAt(queue);
    readJournal();
    if (change !== lastChange) tell();
    lastChange = change;
  }, POLL_MS).unref();

  return () => {
    isStopped = true;
    clearInterval(poll);
    clearTimeout(settle);
    watcher?.close();
    journal.close();
  };
}
