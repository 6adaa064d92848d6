// `.journal` names each file that a Taskyard process has written, so that the others see the change
// without looking at every file. It holds no data, and is deleted when it grows large.
import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readSync,
  statSync,
  unlinkSync,
  writeSync,
} from "node:fs";
import { ifPossible } from "./failure.ts";
import { isTaskName } from "./folder.ts";

export const JOURNAL = ".journal";
const BYTES_MAX = 1024 * 1024;

export interface JournalEntry {
  uuid: string;
  name: string;
}

/** Comes after the write, which stands even if this fails. */
export function announce(queue: string, { uuid, name }: JournalEntry): void {
  const path = `${queue}/${JOURNAL}`;
  const hasRoom = ifPossible(() => {
    const fd = openSync(path, "a");
    try {
      const line = Buffer.from(`${uuid} ${name}\n`);
      return writeSync(fd, line) === line.length && fstatSync(fd).size < BYTES_MAX;
    } finally {
      closeSync(fd);
    }
  });
  // Readers take the end of a journal to mean that anything may have changed.
  if (!hasRoom) ifPossible(() => unlinkSync(path));
}

export class JournalReader {
  readonly #path: string;
  /** Kept open, so that a later journal cannot get the same inode. */
  #fd: number | undefined;
  #offset = 0;

  constructor(queue: string) {
    this.#path = `${queue}/${JOURNAL}`;
  }

  /** What was written since the last call. Undefined where that is not known, as at the first. */
  read(): JournalEntry[] | undefined {
    const current = ifPossible(() => statSync(this.#path));
    if (this.#fd === undefined || current?.ino !== fstatSync(this.#fd).ino || current.size < this.#offset) {
      const isStillAbsent = this.#fd === undefined && !current && this.#offset < 0;
      this.#reopen();
      return isStillAbsent && this.#fd === undefined ? [] : undefined;
    }
    const buffer = Buffer.alloc(Math.min(current.size - this.#offset, 2 * BYTES_MAX));
    readSync(this.#fd, buffer, 0, buffer.length, this.#offset);
    const end = buffer.lastIndexOf("\n") + 1;
    this.#offset += end;
    const lines = buffer.toString("utf8", 0, end).split("\n");
    return lines
      .map((line) => ({ uuid: line.slice(0, 36), name: line.slice(37) }))
      .filter((e) => isTaskName(e.name));
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }

  #reopen(): void {
    this.close();
    this.#fd = ifPossible(() => openSync(this.#path, constants.O_RDONLY | constants.O_CREAT));
    this.#offset = this.#fd === undefined ? -1 : fstatSync(this.#fd).size;
  }
}
