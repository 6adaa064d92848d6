// Keeps the rows of a listing in step with the files: by the changes that are told, and by sweeps,
// which compare every file's stamp, for those that are not.

import { setTimeout as sleep } from "node:timers/promises";
import { rowOf } from "../../core/index/rows.ts";
import { messageOf } from "../../core/refusal.ts";
import { LOCATIONS, type Task } from "../../core/task/task.ts";
import { decode, decodeUncached } from "../codec/record.ts";
import type { Listing, ListQuery } from "../store.ts";
import { Changes } from "./changes.ts";
import { type Entry, entryOf } from "./entry.ts";
import type { Finder } from "./finder.ts";
import { newPlaces, type Place, pathOf, readTaskFile } from "./folder.ts";
import type { MarkedTasks } from "./marked.ts";
import { pacer } from "./pace.ts";
import { RowTable } from "./row-table.ts";
import { loadSnapshot, saveSnapshot } from "./snapshot.ts";
import { stampOf, stillHas } from "./stamp.ts";

const TICK_MS = 1000;
const SWEEP_GAP_MS_MIN = 2000;
/** The gap between sweeps, as a multiple of the time that one takes: 5% of a core in use, 0.2% when idle. */
const SWEEP_GAP = { inUse: 20, idle: 500 };
const SWEEP_BATCH = 250;

export interface RowIndexOptions {
  queue: string;
  snapshot: string;
  log(message: string): void;
  finder: Finder;
  marked: MarkedTasks;
}

export class RowIndex {
  readonly #table = new RowTable();
  readonly #changes: Changes;
  readonly #timer: NodeJS.Timeout;
  #turn: Promise<unknown> = Promise.resolve();
  #isLoaded = false;
  #mustSweep = true;
  #isTicking = false;
  #isClosed = false;
  #lastSweep = { endedAt: 0, tookMs: 0, wasListedSince: false };
  #unsaved = 0;

  constructor(private readonly options: RowIndexOptions) {
    this.#changes = new Changes(options.queue);
    this.#timer = setInterval(() => this.#tick(), TICK_MS).unref();
  }

  async list(query: ListQuery): Promise<Listing> {
    await this.#inTurn(() => this.#catchUp());
    this.#lastSweep.wasListedSince = true;
    const damaged = [...this.#table.damaged].map((entry) => ({
      file: pathOf(this.options.queue, entry),
      error: entry.problem ?? "",
    }));
    return { ...this.#table.select(query), damaged };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#timer);
    await this.#inTurn(async () => this.#changes.close());
  }

  /** One at a time, so that an older reading of a file never replaces a newer one. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => undefined);
    return result;
  }

  async #catchUp(): Promise<void> {
    const { names, isComplete } = await this.#changes.collect();
    const mustSweep = this.#mustSweep || !isComplete;
    // Stays set if a step below throws, since the names are then lost.
    this.#mustSweep = true;
    const pace = pacer();
    if (mustSweep) await this.#sweep((batch) => this.#readChanged(batch, pace));
    for (const name of names) {
      await pace();
      for (const location of LOCATIONS) await this.#read({ location, name }, decode);
    }
    this.#mustSweep = false;
  }

  async #tick(): Promise<void> {
    if (this.#isTicking) return;
    this.#isTicking = true;
    try {
      await this.#inTurn(() => this.#catchUp());
      const { endedAt, tookMs, wasListedSince } = this.#lastSweep;
      const gapMs = Math.max(tookMs * SWEEP_GAP[wasListedSince ? "inUse" : "idle"], SWEEP_GAP_MS_MIN);
      if (performance.now() - endedAt < gapMs) return;
      await this.#sweep(async (batch) => {
        await sleep(1, undefined, { ref: false });
        return this.#inTurn(() => this.#readChanged(batch, pacer()));
      });
    } catch (error) {
      this.options.log(`The task index could not be refreshed: ${messageOf(error)}`);
    } finally {
      this.#isTicking = false;
    }
  }

  async #sweep(check: (batch: Place[]) => Promise<number>): Promise<void> {
    if (this.#isClosed) return;
    const finding = newPlaces(this.options.queue, (location, name) => this.#table.has(location, name));
    // While the directories are being read.
    this.#load();
    const began = performance.now();
    const found = await finding;
    const all = [...this.#table.entries(), ...found];
    let tookMs = performance.now() - began;
    for (let start = 0; start < all.length && !this.#isClosed; start += SWEEP_BATCH) {
      tookMs += await check(all.slice(start, start + SWEEP_BATCH));
    }
    this.#lastSweep = { endedAt: performance.now(), tookMs, wasListedSince: false };
    // Saving costs about as much as reading one file in a hundred again.
    if (this.#unsaved > this.#table.size / 100 && !this.#isClosed) this.#save();
  }

  /** Returns the time that comparing took, which is what the next sweep will cost too. */
  async #readChanged(places: Place[], pace: () => unknown): Promise<number> {
    const began = performance.now();
    const changed = places.filter((place) => {
      const stamp = this.#table.at(place)?.stamp;
      return !stamp || !stillHas(pathOf(this.options.queue, place), stamp);
    });
    const tookMs = performance.now() - began;
    await pace();
    for (const place of changed) {
      await this.#read(place, decodeUncached);
      await pace();
    }
    return tookMs;
  }

  async #read(place: Place, read: typeof decode): Promise<void> {
    const { queue, log } = this.options;
    const readAt = Date.now();
    const file = await readTaskFile(queue, place, read);
    if (!file) return this.#table.remove(place);
    const { location, name, stats, task, problem } = file;
    if (problem && problem !== this.#table.at(place)?.problem) {
      log(`Skipped the damaged task file ${pathOf(queue, place)}: ${problem}`);
    }
    const stamp = stats && stampOf(stats, readAt);
    const entry = task ? entryOf(name, stamp, rowOf(task)) : { location, name, stamp, problem };
    this.#table.put(entry);
    if (!task) return;
    this.#unsaved++;
    // A listing needs no more than the right to read, so a failure here only calls for another try.
    if (!(await this.#adopt(task, entry).catch(() => false))) entry.stamp = undefined;
  }

  /** Gives its pointer and marks to a task that another program may have written. False: try again. */
  async #adopt(task: Task, entry: Entry): Promise<boolean> {
    const { finder, marked } = this.options;
    const [first = entry, rival] = this.#table.filesOf(task.id);
    if (rival) finder.point(task.id, first.name);
    else finder.makeFindable(task.id, first.name);
    return first !== entry || marked.adopt(task);
  }

  #load(): void {
    if (this.#isLoaded) return;
    this.#isLoaded = true;
    for (const entry of loadSnapshot(this.options.snapshot, this.options.queue)) this.#table.put(entry);
  }

  #save(): void {
    saveSnapshot(this.options.snapshot, this.options.queue, this.#table.entries());
    this.#unsaved = 0;
  }
}
