// The store as a directory of YAML files, which other programs may share. See docs/storage.md.

import { join, resolve } from "node:path";
import { UUID } from "../../core/names.ts";
import { holds } from "../../core/paths.ts";
import { must, Refusal } from "../../core/refusal.ts";
import type { Task } from "../../core/task/task.ts";
import { makeDirectory } from "../../platform/durable.ts";
import { checkedUuid, isSameRecord, notFound, taskIn } from "../checks.ts";
import type { Change, Source, Store } from "../store.ts";
import { guarded, unavailable } from "./failure.ts";
import { Finder } from "./finder.ts";
import { type DamagedFile, pathOf, SHARED_DIRECTORY, type TaskFile } from "./folder.ts";
import { documentsIn, taskFilesIn } from "./home-files.ts";
import { Locks } from "./locks.ts";
import { MarkIndex, type TaskMark } from "./mark-index.ts";
import { MarkedTasks } from "./marked.ts";
import { pacer } from "./pace.ts";
import { isBuilt, rebuildIfNeeded } from "./rebuild.ts";
import { RecordWriter } from "./record-writer.ts";
import type { RowIndex } from "./row-index.ts";
import { watchQueue } from "./watch.ts";

const LOCK_WAIT_MS = 30_000;

export interface FileStoreOptions {
  queue: string;
  home: string;
  /** Told of damaged files. */
  log?: (message: string) => void;
  lockWaitMs?: number;
}

function makeDirectories(queue: string, home: string): void {
  // Either may lie in the other, and only the home is private.
  if (!holds(queue, home)) makeDirectory(home);
  makeDirectory(queue, SHARED_DIRECTORY);
  makeDirectory(home);
}

export function openFileStore(options: FileStoreOptions): Store {
  const { log = () => {}, lockWaitMs = LOCK_WAIT_MS } = options;
  const queue = resolve(options.queue);
  const home = resolve(options.home);
  try {
    makeDirectories(queue, home);
  } catch (error) {
    unavailable(error);
  }
  const locks = new Locks(join(queue, ".locks"), lockWaitMs);
  const finder = new Finder(queue);
  const marks = new MarkIndex(queue);
  const marked = new MarkedTasks(locks, finder, marks);
  const writer = new RecordWriter(queue, locks, finder, marks);
  const watches = new Set<() => void>();
  let rows: Promise<RowIndex> | undefined;

  function intact(file: TaskFile | DamagedFile | undefined): TaskFile | undefined {
    if (!file || file.task) return file;
    const cause = `The task file ${pathOf(queue, file)} is damaged: ${file.problem}.`;
    throw new Refusal("store_unavailable", `${cause} Repair it, or move it out of the queue.`);
  }

  async function listMarks(tag: string): Promise<TaskMark[]> {
    await rebuildIfNeeded(queue, locks, finder, marks).catch((error) => {
      // A queue that is read-only, or full, after a restart can still be read.
      if (!isBuilt(finder, marks)) throw error;
    });
    return marks.list(tag);
  }

  async function offer(mark: TaskMark, change: Change): Promise<Task | undefined> {
    const file = await marked.readLocked(mark);
    if (!file) return undefined;
    try {
      const changed = must(await change(file.task, Date.now()));
      return changed === file.task ? undefined : await writer.replace(file, changed);
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }

  async function openRows(): Promise<RowIndex> {
    const { RowIndex } = await import("./row-index.ts");
    return new RowIndex({ queue, snapshot: join(home, "index.snapshot"), log, finder, marked });
  }

  return {
    name: queue,
    isShared: false,

    now: async () => Date.now(),

    get: guarded(async (uuid) => intact(await finder.find(uuid))?.task),

    source: guarded(async (uuid) => {
      const file = intact(await finder.find(uuid));
      return file && { text: file.text, filename: file.name, location: file.location };
    }),

    create: guarded(async (uuid, make) => {
      checkedUuid(uuid);
      await rebuildIfNeeded(queue, locks, finder, marks);
      return locks.hold(uuid, async () => {
        const existing = intact(await finder.findOwn(uuid));
        if (existing) return { task: existing.task, created: false };
        return { task: await writer.insert(await make(Date.now())), created: true };
      });
    }),

    import: guarded(async (source: Source, replacing?: Source) => {
      const task = await taskIn(source);
      await rebuildIfNeeded(queue, locks, finder, marks);
      return locks.hold(task.id, async () => {
        const file = intact(await finder.findOwn(task.id));
        if (!isSameRecord(file, replacing)) return false;
        await (file
          ? writer.overwrite(file, task, source.text)
          : writer.place(task, source.text, source.filename));
        return true;
      });
    }),

    update: guarded(async (uuid, change) => {
      if (!UUID.test(uuid)) throw notFound(uuid);
      return locks.hold(uuid, async () => {
        const file = intact(await finder.find(uuid));
        if (!file) throw notFound(uuid);
        const changed = must(await change(file.task, Date.now()));
        return changed === file.task ? changed : writer.replace(file, changed);
      });
    }),

    take: guarded(async (tags, change) => {
      const pace = pacer();
      await rebuildIfNeeded(queue, locks, finder, marks);
      for (const mark of marks.first(tags)) {
        const taken = await locks.holdIfFree(mark.uuid, () => offer(mark, change));
        if (taken) return taken;
        await pace();
      }
      return undefined;
    }),

    marks: guarded(async (tag: string, limit?: number) => (await listMarks(tag)).slice(0, limit)),

    async *marked(tag, wanted = () => true) {
      for (const mark of await listMarks(tag).catch(unavailable)) {
        const file = wanted(mark.key) ? await marked.read(mark).catch(unavailable) : undefined;
        if (file) yield file.task;
      }
    },

    list: guarded(async (query) => {
      rows ??= openRows();
      return (await rows).list(query);
    }),

    withLock: (name, work) => locks.hold(`named-${encodeURIComponent(name)}`, work),

    watch(listener) {
      const stop = watchQueue(queue, listener, (task) => marked.adopt(task));
      watches.add(stop);
      return () => {
        if (watches.delete(stop)) stop();
      };
    },

    documents: documentsIn(home, log),
    files: taskFilesIn(home),

    async close() {
      for (const stop of watches) stop();
      watches.clear();
      const closing = rows;
      rows = undefined;
      await (await closing)?.close();
    },
  };
}
