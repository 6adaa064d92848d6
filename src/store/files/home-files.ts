// What the file store keeps in the home, readable by its owner alone.
import {
  appendFileSync,
  closeSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
  unlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { NAME } from "../../core/names.ts";
import { messageOf, must, Refusal } from "../../core/refusal.ts";
import {
  ifPresent,
  makeDirectory,
  syncDirectory,
  writeDurably,
  writeUnsynced,
} from "../../platform/durable.ts";
import { checkedName, checkedPath, checkedUuid } from "../checks.ts";
import type { Documents, TaskFiles } from "../store.ts";
import { guarded } from "./failure.ts";

function write(path: string, data: string | Uint8Array): void {
  makeDirectory(dirname(path));
  writeDurably(path, data);
}

const entriesOf = (directory: string) =>
  ifPresent(() => readdirSync(directory, { withFileTypes: true })) ?? [];

/** Links are not followed. */
const filesBelow = (directory: string): string[] =>
  entriesOf(directory).flatMap((entry) => {
    if (entry.isDirectory())
      return filesBelow(join(directory, entry.name)).map((name) => `${entry.name}/${name}`);
    return entry.isFile() ? [entry.name] : [];
  });

export function documentsIn(home: string, log: (message: string) => void): Documents {
  const directoryOf = (kind: string) => join(home, "documents", checkedName(kind));
  const pathOf = (kind: string, key: string) => join(directoryOf(kind), `${checkedName(key)}.json`);

  function read(kind: string, key: string): unknown {
    const path = pathOf(kind, key);
    const text = ifPresent(() => readFileSync(path, "utf8"));
    try {
      return text === undefined ? undefined : JSON.parse(text);
    } catch (error) {
      return new Refusal("store_unavailable", `${path} is damaged: ${messageOf(error)}. Delete it.`);
    }
  }

  return {
    kinds: guarded(() =>
      entriesOf(join(home, "documents")).flatMap((entry) =>
        entry.isDirectory() && NAME.test(entry.name) ? [entry.name] : [],
      ),
    ),
    get: guarded((kind, key) => must(read(kind, key))),
    list: guarded((kind) => {
      const documents = new Map<string, unknown>();
      for (const name of ifPresent(() => readdirSync(directoryOf(kind))) ?? []) {
        const key = name.endsWith(".json") ? name.slice(0, -".json".length) : "";
        const value = NAME.test(key) ? read(kind, key) : undefined;
        if (value instanceof Refusal) log(value.message);
        else if (value !== undefined) documents.set(key, value);
      }
      return documents;
    }),
    put: guarded((kind, key, value) => write(pathOf(kind, key), JSON.stringify(value ?? null))),
    delete: guarded((kind, key) =>
      ifPresent(() => {
        unlinkSync(pathOf(kind, key));
        syncDirectory(directoryOf(kind));
      }),
    ),
  };
}

function readPart(path: string, offset: number, length: number): Buffer {
  const fd = openSync(path, "r");
  try {
    const buffer = Buffer.alloc(Math.max(Math.min(length, fstatSync(fd).size - offset), 0));
    return buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, offset));
  } finally {
    closeSync(fd);
  }
}

export function taskFilesIn(home: string): TaskFiles {
  const folderOf = (uuid: string) => join(home, "runs", checkedUuid(uuid));
  const pathOf = (uuid: string, name: string) => join(folderOf(uuid), checkedPath(name));

  return {
    list: guarded((uuid) => filesBelow(folderOf(uuid))),
    read: guarded((uuid: string, name: string, offset: number = 0, length: number = Infinity) =>
      ifPresent(() => readPart(pathOf(uuid, name), offset, length)),
    ),
    size: guarded((uuid, name) => statSync(pathOf(uuid, name), { throwIfNoEntry: false })?.size),
    write: guarded((uuid: string, name: string, data: string | Uint8Array, { maySkipSync = false } = {}) => {
      const path = pathOf(uuid, name);
      makeDirectory(dirname(path));
      (maySkipSync ? writeUnsynced : writeDurably)(path, data);
    }),
    append: guarded((uuid, name, data) => {
      const path = pathOf(uuid, name);
      makeDirectory(dirname(path));
      appendFileSync(path, data, { mode: 0o600 });
    }),
  };
}
