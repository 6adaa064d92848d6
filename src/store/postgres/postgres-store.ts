// The store as a PostgreSQL database, which any number of machines share. See docs/storage.md.

import { type Mark, marksOf } from "../../core/index/marks.ts";
import { UUID } from "../../core/names.ts";
import { must, Refusal } from "../../core/refusal.ts";
import type { Task } from "../../core/task/task.ts";
import { parseTime } from "../../core/time.ts";
import { checkedUuid, isSameRecord, notFound, taskIn } from "../checks.ts";
import { decode, encode, rewrite } from "../codec/record.ts";
import { regularName } from "../files/folder.ts";
import type { Change, Source, Store } from "../store.ts";
import { documentsIn, taskFilesIn } from "./beside.ts";
import { Clock, NOW } from "./clock.ts";
import { Connector } from "./connect/connector.ts";
import type { Statement } from "./connection.ts";
import { Database } from "./database.ts";
import { list } from "./listing.ts";
import { Announcer, Subscription } from "./news.ts";
import {
  type Found,
  finding,
  inserting,
  type Locked,
  listingMarks,
  locking,
  lockingNext,
  type Position,
  saving,
} from "./records.ts";
import { prepare } from "./schema.ts";
import { serverAt } from "./server.ts";
import { advisory, type Conclusion } from "./session.ts";
import { fromColumn } from "./text.ts";

const MARKS_PAGE = 500;

const sourceOf = ({ record, filename, location }: Found): Source => ({
  text: record.toString(),
  filename: fromColumn(filename),
  location,
});

const read = ({ record, location }: Found) => decode(record.toString(), location);

/** Between finding a mark and reading its task, the task may have changed. */
const carries = (task: Task | Refusal, tags: string[], key: string): task is Task =>
  !(task instanceof Refusal) && marksOf(task).some((mark) => mark.key === key && tags.includes(mark.tag));

/** A task that does not exist has no row to lock. */
const lockingId = (uuid: string): Statement[] => [advisory("xact_lock", `task ${uuid}`), locking(uuid)];

export function openPostgresStore(address: string): Store {
  const server = serverAt(address);
  const connector = new Connector(server);
  const database = new Database(connector, (session) => prepare(session, server.name));
  const announcer = new Announcer(database);
  const subscription = new Subscription(connector);
  const clock = new Clock(async () => {
    const [reading] = await database.read<{ now: number }>({ text: `SELECT ${NOW} AS now`, values: [] });
    return Number(reading?.now);
  });

  const find = async (uuid: string) =>
    UUID.test(uuid) ? (await database.read<Found>(finding(uuid)))[0] : undefined;

  async function intact(found: Found): Promise<Task> {
    const task = await read(found);
    if (!(task instanceof Refusal)) return task;
    const cause = `The record of task ${found.uuid} in ${server.name} is damaged: ${task.message}.`;
    throw new Refusal("store_unavailable", `${cause} Repair it in taskyard.tasks, or delete that row.`);
  }

  function writing<T>(value: T, { id }: Task, write: Statement): Conclusion<T> {
    announcer.announce(id);
    return { value, writes: [write] };
  }

  /** Gives the same task where `change` does, and otherwise the task as it will be read. */
  async function apply(locked: Locked, task: Task, change: Change): Promise<Conclusion<Task>> {
    const changed = must(await change(task, clock.note(locked.now)));
    if (changed === task) return { value: task };
    const before = sourceOf(locked);
    const after = { text: await rewrite(before.text, changed), location: changed.queue_location };
    const value = must(await decode(after.text, after.location));
    return isSameRecord(before, after)
      ? { value: { ...value } }
      : writing(value, value, saving(value, after.text));
  }

  async function offer(locked: Locked & Position, tags: string[], change: Change) {
    const task = await read(locked);
    if (!carries(task, tags, locked.key)) return undefined;
    try {
      const conclusion = await apply(locked, task, change);
      return conclusion.value === task ? undefined : conclusion;
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }

  const marks = (tag: string, limit = Infinity, after?: Position) =>
    database.read<Mark & Position>(listingMarks(tag, limit, after));

  return {
    name: server.name,
    isShared: true,

    now: () => clock.now(),

    async get(uuid) {
      const found = await find(uuid);
      return found && intact(found);
    },

    async source(uuid) {
      const found = await find(uuid);
      if (found) await intact(found);
      return found && sourceOf(found);
    },

    async create(uuid, make) {
      type Created = Conclusion<{ task: Task; created: boolean }>;
      return database.transact(
        uuid,
        lockingId(checkedUuid(uuid)),
        async ([found]: Found[]): Promise<Created> => {
          if (found) return { value: { task: await intact(found), created: false } };
          const now = await clock.now();
          const draft = await make(now);
          const text = encode(draft);
          const task = must(await decode(text, draft.queue_location));
          const filename = regularName(parseTime(task.created) ?? now, task.id);
          return writing({ task, created: true }, task, inserting(task, text, filename));
        },
      );
    },

    async import(source, replacing) {
      const task = await taskIn(source);
      return database.transact(task.id, lockingId(task.id), ([found]: Found[]) => {
        if (!isSameRecord(found && sourceOf(found), replacing)) return { value: false };
        return writing(
          true,
          task,
          found ? saving(task, source.text) : inserting(task, source.text, source.filename),
        );
      });
    },

    async update(uuid, change) {
      if (!UUID.test(uuid)) throw notFound(uuid);
      return database.transact(uuid, [locking(uuid)], async ([locked]: Locked[]) => {
        if (!locked) throw notFound(uuid);
        return apply(locked, await intact(locked), change);
      });
    },

    async take(wanted, change) {
      const tags = [...new Set(wanted)];
      let position: Position | undefined;
      if (tags.length === 0) return undefined;
      // A transaction for each offer, so that a task which is passed over is free again at once.
      do {
        const next = lockingNext(tags, position);
        const taken = await database.transact(undefined, [next], async ([locked]: (Locked & Position)[]) => {
          position = locked;
          return (locked && (await offer(locked, tags, change))) ?? { value: undefined };
        });
        if (taken) return taken;
      } while (position);
      return undefined;
    },

    marks: (tag, limit) => marks(tag, limit),

    async *marked(tag, wanted = () => true) {
      let position: Position | undefined;
      do {
        const page = await marks(tag, MARKS_PAGE, position);
        for (const { key, uuid } of page) {
          const found = wanted(key) ? await find(uuid) : undefined;
          const task = found && (await read(found));
          if (task && carries(task, [tag], key)) yield task;
        }
        position = page[MARKS_PAGE - 1];
      } while (position);
    },

    list: (query) => list(database, query),
    withLock: (name, work) => database.withLock(`named ${name}`, work),
    watch: (listener) => subscription.add(listener),
    documents: documentsIn(database),
    files: taskFilesIn(database),

    async close() {
      subscription.close();
      await announcer.flush();
      await database.close();
    },
  };
}
