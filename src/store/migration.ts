// Copies everything from one store to another, and then compares the two.

import { isDeepStrictEqual } from "node:util";
import { sortKey } from "../core/index/rows.ts";
import { Refusal } from "../core/refusal.ts";
import { LOCATIONS } from "../core/task/task.ts";
import type { Store } from "./store.ts";
import { type CopyResult, RECEIPT, Transfer } from "./transfer.ts";

const PAGE = 20_000;
/** Tasks in flight at once, which hides the time of a round trip. */
const WIDTH = 3;

export interface Progress {
  step: "copy" | "compare";
  done: number;
  total: number;
}

export interface Migration {
  from: string;
  to: string;
  tasks: Record<CopyResult, number>;
  documents: Record<CopyResult, number>;
  /** What has moved on in the target, and was left as it is there. */
  kept: string[];
  /** What has not arrived. */
  problems: { item: string; error: string }[];
}

export type OnProgress = (progress: Progress) => void;

/** Every task's id, by its UUID. */
async function inventory(store: Store) {
  const ids = new Map<string, string>();
  for (let after: string | undefined; ; ) {
    const { rows, damaged } = await store.list({
      locations: LOCATIONS,
      order: "newest",
      limit: PAGE,
      after,
    });
    for (const { uuid, id } of rows) ids.set(uuid, id);
    const last = rows[PAGE - 1];
    if (!last) return { ids, damaged };
    after = sortKey(last, "newest");
  }
}

class Mover {
  readonly report: Migration;
  readonly #transfer: Transfer;
  /** The tasks that are known to differ, and have been reported. */
  readonly #reported = new Set<string>();

  constructor(
    private readonly from: Store,
    private readonly to: Store,
    private readonly onProgress: OnProgress,
  ) {
    const none = () => ({ copied: 0, present: 0, kept: 0 });
    this.report = { from: from.name, to: to.name, tasks: none(), documents: none(), kept: [], problems: [] };
    this.#transfer = new Transfer(from, to);
  }

  async copy(): Promise<void> {
    const { ids, damaged } = await inventory(this.from);
    this.report.problems.push(...damaged.map(({ file, error }) => ({ item: file, error })));
    const there = (await inventory(this.to)).ids;
    await this.#eachTask("copy", ids, async (uuid, id) => {
      const result = await this.#transfer.task(uuid, there.has(uuid));
      this.#count("tasks", id, result);
      if (result === "kept") this.#reported.add(uuid);
    });
    for (const kind of await this.from.documents.kinds())
      if (kind !== RECEIPT) await this.#copyDocuments(kind);
  }

  /** From a new listing, so that it also finds what was submitted meanwhile. */
  async compare(): Promise<void> {
    await this.#eachTask("compare", (await inventory(this.from)).ids, async (uuid, id) => {
      const difference = this.#reported.has(uuid) ? undefined : await this.#transfer.difference(uuid);
      if (difference) this.#differs(id, difference);
    });
  }

  async #copyDocuments(kind: string): Promise<void> {
    for (const [key, value] of await this.from.documents.list(kind)) {
      const item = `document ${kind}/${key}`;
      await this.#orProblem(item, async () => {
        const result = await this.#transfer.document(kind, key, value);
        this.#count("documents", item, result);
        if (result !== "kept" && !isDeepStrictEqual(await this.to.documents.get(kind, key), value))
          this.#differs(item, "it");
      });
    }
  }

  #count(what: "tasks" | "documents", item: string, result: CopyResult): void {
    this.report[what][result]++;
    if (result === "kept") this.report.kept.push(item);
  }

  #differs(item: string, what: string): void {
    const error = `${what} differs after the copy. Stop whatever uses either store, then migrate again.`;
    this.report.problems.push({ item, error });
  }

  async #eachTask(
    step: Progress["step"],
    ids: Map<string, string>,
    work: (uuid: string, id: string) => Promise<void>,
  ) {
    const rest = ids.entries();
    let done = 0;
    const drain = async () => {
      for (const [uuid, id] of rest) {
        if (!(await this.#orProblem(id, () => work(uuid, id)))) this.#reported.add(uuid);
        this.onProgress({ step, done: ++done, total: ids.size });
      }
    };
    // All have ended before a failure is passed on, so that nothing writes after it.
    for (const ending of await Promise.allSettled(Array.from({ length: WIDTH }, drain)))
      if (ending.status === "rejected") throw ending.reason;
  }

  /** One bad item stops nothing, but a store that is down does. Says whether `work` succeeded. */
  async #orProblem(item: string, work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      await Promise.all([this.from.documents.kinds(), this.to.documents.kinds()]);
      this.report.problems.push({ item, error: error.message });
      return false;
    }
  }
}

export async function copyStore(from: Store, to: Store, onProgress: OnProgress): Promise<Migration> {
  const mover = new Mover(from, to, onProgress);
  await mover.copy();
  await mover.compare();
  return mover.report;
}
