// Each mark is an empty file, `.marks/<tag>/<key>~<uuid>`. It is made before the record that carries it
// and removed after, so a crash can leave one too many, but never one too few. Marks are not synced:
// `rebuildIfNeeded` replaces those that a power cut has lost.

import { existsSync, mkdirSync, readdirSync, unlinkSync, writeFileSync } from "node:fs";
import type { Mark } from "../../core/index/marks.ts";
import { ifPresent, syncDirectory } from "../../platform/durable.ts";
import { system } from "../../platform/system.ts";
import { ifPossible, isThere } from "./failure.ts";
import { LongLists, outdateLists } from "./long-lists.ts";

export type TaskMark = Mark & { uuid: string };

const UUID_CHARS = 36;

const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

const inTurn = (a: TaskMark, b: TaskMark): number => compare(a.key, b.key) || compare(a.uuid, b.uuid);

export const includesMark = (marks: Mark[], { tag, key }: Mark): boolean =>
  marks.some((mark) => mark.tag === tag && mark.key === key);

export class MarkIndex {
  readonly directory: string;
  readonly #long = new LongLists<TaskMark>();

  constructor(queue: string) {
    this.directory = `${queue}/.marks`;
  }

  /** By key, and then by UUID. */
  list(tag: string): TaskMark[] {
    const directory = this.#directoryOf(tag);
    if (!isThere(directory)) return [];
    return (ifPresent(() => readdirSync(directory)) ?? [])
      .filter((name) => name.at(-UUID_CHARS - 1) === "~")
      .map((name) => ({ tag, key: name.slice(0, -UUID_CHARS - 1), uuid: name.slice(-UUID_CHARS) }))
      .sort(inTurn);
  }

  /** The marks of all those tags in the same order, for a reader who needs only the first few. */
  *first(tags: string[]): Generator<TaskMark> {
    const lists = [...new Set(tags)].map((tag) => {
      const rest = this.#standing(tag);
      return { rest, head: rest.next().value };
    });
    for (;;) {
      const [mark] = lists.flatMap(({ head }) => head ?? []).sort(inTurn);
      if (!mark) return;
      yield mark;
      for (const list of lists) if (list.head === mark) list.head = list.rest.next().value;
    }
  }

  hasAll(uuid: string, marks: Mark[]): boolean {
    return marks.every((mark) => existsSync(this.#pathOf(uuid, mark)));
  }

  add(uuid: string, marks: Mark[]): void {
    for (const mark of marks) {
      const directory = this.#directoryOf(mark.tag);
      // A loop, since whoever removes a tag's last mark removes its directory.
      while (!existsSync(this.#pathOf(uuid, mark))) {
        ifPresent(() => {
          mkdirSync(directory, { recursive: true });
          writeFileSync(this.#pathOf(uuid, mark), "");
        });
      }
      outdateLists(directory);
    }
  }

  sync(): void {
    for (const entry of readdirSync(this.directory, { withFileTypes: true }))
      if (entry.isDirectory()) ifPresent(() => syncDirectory(`${this.directory}/${entry.name}`));
    syncDirectory(this.directory);
  }

  /** Only under the task's lock: without it, a mark may belong to a record about to be written. */
  remove(uuid: string, marks: Mark[]): void {
    for (const mark of marks) {
      ifPossible(() => {
        unlinkSync(this.#pathOf(uuid, mark));
        system.removeIfEmpty(this.#directoryOf(mark.tag));
      });
    }
  }

  *#standing(tag: string): Generator<TaskMark, undefined> {
    const marks = this.#long.of(this.#directoryOf(tag), () => this.list(tag));
    for (const mark of marks) {
      if (existsSync(this.#pathOf(mark.uuid, mark))) yield mark;
      else marks.delete(mark);
    }
  }

  #directoryOf(tag: string): string {
    return `${this.directory}/${encodeURIComponent(tag)}`;
  }

  #pathOf(uuid: string, { tag, key }: Mark): string {
    return `${this.#directoryOf(tag)}/${key}~${uuid}`;
  }
}
