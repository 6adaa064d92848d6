// Which task files may have changed: ours by the journal, other programs' by watching the directories.

import type { FSWatcher } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { LOCATIONS } from "../../core/task/task.ts";
import { watchDirectory } from "../../platform/watch.ts";
import { directoryOf, isTaskName } from "./folder.ts";
import { JournalReader } from "./journal.ts";
import { changedAt } from "./watch.ts";

/** The kernel queues 16,384 events, and drops the rest without a word. */
const EVENTS_TRUSTED_MAX = 10_000;

interface Watched {
  path: string;
  watcher?: FSWatcher;
  changedAt?: number;
  events: number;
  /** `events` when `changedAt` was read. */
  eventsThen: number;
}

export class Changes {
  readonly #journal: JournalReader;
  readonly #directories: Watched[];
  #names = new Set<string>();

  constructor(queue: string) {
    this.#journal = new JournalReader(queue);
    this.#directories = LOCATIONS.map((location) => ({
      path: directoryOf(queue, location),
      events: 0,
      eventsThen: 0,
    }));
  }

  /** The names since the last call, and whether there may be others that nothing has told of. */
  async collect(): Promise<{ names: Set<string>; isComplete: boolean }> {
    const looks = this.#directories.map((directory) => ({
      directory,
      now: { changedAt: changedAt(directory.path), eventsThen: directory.events },
    }));
    // Two turns take in a poll of the event loop, which delivers the events behind those times.
    await nextTurn();
    await nextTurn();
    const entries = this.#journal.read();
    let isComplete = entries !== undefined;
    for (const { directory, now } of looks) {
      const events = directory.events - directory.eventsThen;
      const isExplained = now.changedAt === directory.changedAt || events > 0 || Boolean(entries?.length);
      const isNew = (directory.changedAt === undefined) !== (now.changedAt === undefined);
      if (isNew || !isExplained || events > EVENTS_TRUSTED_MAX) {
        isComplete = false;
        this.#watch(directory);
      }
      Object.assign(directory, now);
    }
    const names = this.#names;
    this.#names = new Set();
    for (const { name } of entries ?? []) names.add(name);
    return { names, isComplete };
  }

  close(): void {
    this.#journal.close();
    for (const { watcher } of this.#directories) watcher?.close();
  }

  /** Anew, since the directory may have been replaced by another. */
  #watch(directory: Watched): void {
    directory.watcher?.close();
    directory.watcher = watchDirectory(directory.path, (name) => {
      directory.events++;
      if (isTaskName(name)) this.#names.add(name);
    });
  }
}
