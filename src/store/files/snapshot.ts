// The row index as the last process left it. Disposable: whatever is wrong with it, it is ignored.
// A new process waits for it, so it is made to be quick to parse. Its lines are a seal, the distinct sets of
// common fields, the rest of every row's head, and then each row's runs.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { ROW_VERSION } from "../../core/index/rows.ts";
import { writeDurably } from "../../platform/durable.ts";
import { type CommonFields, type Entry, isListed, type Listed, listed } from "./entry.ts";
import { ifPossible } from "./failure.ts";
import type { Stamp } from "./stamp.ts";

const LAYOUT = 2;

type Saved = [
  name: string,
  stamp: Stamp | null,
  common: number,
  uuid: string,
  id: string,
  summary: string,
  created: number | null,
  expires: number | null,
];

const sealOf = (queue: string, body: string | Buffer): string =>
  createHash("sha1").update(`${LAYOUT} ${ROW_VERSION} ${queue}`).update(body).digest("hex");

export function loadSnapshot(path: string, queue: string): Listed[] {
  const file = ifPossible(() => readFileSync(path)) ?? Buffer.alloc(0);
  const end = file.indexOf("\n");
  const body = file.subarray(end + 1);
  if (file.toString("latin1", 0, end) !== sealOf(queue, body)) return [];
  const lines = body.toString().split("\n");
  const [commons, heads]: [CommonFields[], Saved[]] = [
    JSON.parse(lines[0] ?? ""),
    JSON.parse(lines[1] ?? ""),
  ];
  // By index: taking an array apart is slow in code that has only just begun to run.
  return heads.map((head, i) => {
    const own = {
      uuid: head[3],
      id: head[4],
      summary: head[5],
      created: head[6] ?? undefined,
      expires: head[7] ?? undefined,
    };
    return listed(
      head[0],
      head[1] ?? undefined,
      own,
      commons[head[2]] as CommonFields,
      lines[i + 2] as string,
    );
  });
}

export function saveSnapshot(path: string, queue: string, entries: Entry[]): void {
  const rows = entries.filter(isListed);
  const commons = new Map<string, number>();
  const heads = rows.map(({ name, stamp, row }): Saved => {
    const { uuid, id, summary, created, expires, ...common } = row;
    const json = JSON.stringify(common);
    const index = commons.get(json) ?? commons.size;
    commons.set(json, index);
    return [name, stamp ?? null, index, uuid, id, summary, created ?? null, expires ?? null];
  });
  const body = [`[${[...commons.keys()]}]`, JSON.stringify(heads), ...rows.map(({ runs }) => runs)].join(
    "\n",
  );
  ifPossible(() => writeDurably(path, `${sealOf(queue, body)}\n${body}`));
}
