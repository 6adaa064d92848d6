// Each mark is an empty file, `.marks/<tag>/<key>~<uuid>`. It is made before the record that carries it
// and removed after, so a crash can leave one too many, but never one too few.
import { existsSync, mkdirSync, readdirSync, rmdirSync, unlinkSync, writeFileSync } from "node:fs";
import type { Mark } from "../../core/marks.ts";
import { ifPresent, makeDirectory, syncDirectory } from "../../platform/durable.ts";
import { ifPossible } from "./failure.ts";
import { SHARED_DIRECTORY } from "./folder.ts";

export type TaskMark = Mark & { uuid: string };

const UUID_CHARS = 36;

const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

export const includesMark = (marks: Mark[], { tag, key }: Mark): boolean =>
  marks.some((mark) => mark.tag === tag && mark.key === key);

export class MarkIndex {
  readonly directory: string;

  constructor(queue: string) {
    this.directory = `${queue}/.marks`;
  }

  /** By key, and then by UUID. */
  list(tags: string[]): TaskMark[] {
    const marks: TaskMark[] = [];
    for (const tag of new Set(tags)) {
      for (const name of ifPresent(() => readdirSync(this.#directoryOf(tag))) ?? []) {
        if (name.at(-UUID_CHARS - 1) !== "~") continue;
        marks.push({ tag, key: name.slice(0, -UUID_CHARS - 1), uuid: name.slice(-UUID_CHARS) });
      }
    }
    return marks.sort((a, b) => compare(a.key, b.key) || compare(a.uuid, b.uuid));
  }

  hasAll(uuid: string, marks: Mark[]): boolean {
    return marks.every((mark) => existsSync(this.#pathOf(uuid, mark)));
  }

  /** Durable, unless it is one of many that end with `sync`. */
  add(uuid: string, marks: Mark[], isDurable = true): void {
    for (const mark of marks) {
      const directory = this.#directoryOf(mark.tag);
      // A loop, since whoever removes a tag's last mark removes its directory.
      while (!existsSync(this.#pathOf(uuid, mark))) {
        ifPresent(() => {
          if (isDurable) makeDirectory(directory, SHARED_DIRECTORY);
          else mkdirSync(directory, { recursive: true });
          writeFileSync(this.#pathOf(uuid, mark), "");
          if (isDurable) syncDirectory(directory);
        });
      }
    }
  }

  sync(): void {
    for (const tag of readdirSync(this.directory)) ifPresent(() => syncDirectory(`${this.directory}/${tag}`));
  }

  /** Only under the task's lock: without it, a mark may belong to a record about to be written. */
  remove(uuid: string, marks: Mark[]): void {
    for (const mark of marks) {
      ifPossible(() => {
        unlinkSync(this.#pathOf(uuid, mark));
        rmdirSync(this.#directoryOf(mark.tag));
      });
    }
  }

  #directoryOf(tag: string): string {
    return `${this.directory}/${encodeURIComponent(tag)}`;
  }

  #pathOf(uuid: string, { tag, key }: Mark): string {
    return `${this.#directoryOf(tag)}/${key}~${uuid}`;
  }
}
