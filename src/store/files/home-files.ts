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
import { NAME, NAME_RULE, UUID } from "../../core/ids.ts";
import { messageOf, must, Refusal } from "../../core/refusal.ts";
import { ifPresent, makeDirectory, syncDirectory, writeDurably } from "../../platform/durable.ts";
import type { Documents, TaskFiles } from "../store.ts";
import { guarded } from "./failure.ts";

function write(path: string, data: string | Uint8Array): void {
  makeDirectory(dirname(path));
  writeDurably(path, data);
}

function checkedName(name: string): string {
  if (NAME.test(name)) return name;
  throw new Refusal("invalid_input", `The name ${JSON.stringify(name)} must be ${NAME_RULE}.`);
}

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
  function pathOf(uuid: string, name: string): string {
    const escapes = name.split("/").some((part) => /^\.{0,2}$|\0/.test(part));
    if (UUID.test(uuid) && !escapes) return join(home, "runs", uuid, name);
    throw new Refusal(
      "invalid_input",
      `${JSON.stringify(`${uuid}/${name}`)} is not a path in a task's folder.`,
    );
  }

  return {
    read: guarded((uuid: string, name: string, offset: number = 0, length: number = Infinity) =>
      ifPresent(() => readPart(pathOf(uuid, name), offset, length)),
    ),
    size: guarded((uuid, name) => statSync(pathOf(uuid, name), { throwIfNoEntry: false })?.size),
    write: guarded((uuid, name, data) => write(pathOf(uuid, name), data)),
    append: guarded((uuid, name, data) => {
      const path = pathOf(uuid, name);
      makeDirectory(dirname(path));
      appendFileSync(path, data, { mode: 0o600 });
    }),
  };
}
