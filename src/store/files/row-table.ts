// What is known of each task file, and the answer to a listing. No I/O.
import { compareRows, matches, sortKey } from "../../core/index/rows.ts";
import { isOpen, type Location } from "../../core/task/task.ts";
import type { Listing, ListQuery } from "../store.ts";
import { type Entry, isListed, type Listed, wholeRowOf } from "./entry.ts";
import { type Place, rankOf } from "./folder.ts";

const byRank = (a: Entry, b: Entry): number => rankOf(a) - rankOf(b) || (a.name < b.name ? -1 : 1);

export class RowTable {
  readonly #files: Record<Location, Map<string, Entry>> = {
    queue: new Map(),
    archive: new Map(),
    "dead-letters": new Map(),
  };
  /** The file that counts, by the task's UUID. */
  readonly #tasks = new Map<string, Listed>();
  /** The further files of the few tasks that have several, by rank. */
  readonly #outranked = new Map<string, Listed[]>();
  readonly damaged = new Set<Entry>();

  get size(): number {
    return this.#tasks.size;
  }

  entries(): Entry[] {
    return ([] as Entry[]).concat(...Object.values(this.#files).map((files) => [...files.values()]));
  }

  at({ location, name }: Place): Entry | undefined {
    return this.#files[location].get(name);
  }

  has(location: Location, name: string): boolean {
    return this.#files[location].has(name);
  }

  /** By rank. The first counts. */
  filesOf(uuid: string): Listed[] {
    const first = this.#tasks.get(uuid);
    return first ? [first, ...(this.#outranked.get(uuid) ?? [])] : [];
  }

  put(entry: Entry): void {
    this.remove(entry);
    this.#files[entry.location].set(entry.name, entry);
    if (!isListed(entry)) this.damaged.add(entry);
    else if (!this.#tasks.has(entry.row.uuid)) this.#tasks.set(entry.row.uuid, entry);
    else this.#setFiles(entry.row.uuid, [...this.filesOf(entry.row.uuid), entry].sort(byRank));
  }

  remove(place: Place): void {
    const entry = this.at(place);
    if (!entry) return;
    this.#files[place.location].delete(place.name);
    this.damaged.delete(entry);
    if (!isListed(entry)) return;
    const others = this.filesOf(entry.row.uuid).filter((other) => other !== entry);
    this.#setFiles(entry.row.uuid, others);
  }

  select(query: ListQuery): Omit<Listing, "damaged"> {
    const { states } = query;
    let needed: Set<string> | undefined;
    const isNeeded = (uuid: string) => {
      needed ??= this.#dependencies();
      return needed.has(uuid);
    };
    const tallies = new Map<string, { count: number; isWanted: boolean }>();
    const page = new Page(query);
    // Newest first, as pages are, so that the page turns most rows away with one comparison.
    for (const entry of [...this.#tasks.values()].reverse()) {
      const { row } = entry;
      if (!matches(row, query, isNeeded)) continue;
      let tally = tallies.get(row.state);
      if (!tally) {
        tally = { count: 0, isWanted: !states || states.includes(row.state) };
        tallies.set(row.state, tally);
      }
      tally.count++;
      if (tally.isWanted) page.offer(entry);
    }
    return {
      rows: page.entries().map(wholeRowOf),
      total: [...tallies.values()].reduce((sum, { count, isWanted }) => (isWanted ? sum + count : sum), 0),
      counts: Object.fromEntries([...tallies].map(([state, { count }]) => [state, count])),
    };
  }

  #setFiles(uuid: string, [first, ...others]: Listed[]): void {
    if (first) this.#tasks.set(uuid, first);
    else this.#tasks.delete(uuid);
    if (others.length > 0) this.#outranked.set(uuid, others);
    else this.#outranked.delete(uuid);
  }

  #dependencies(): Set<string> {
    const uuids = new Set<string>();
    for (const { row } of this.#tasks.values())
      if (row.after.length > 0 && isOpen(row.status)) for (const uuid of row.after) uuids.add(uuid);
    return uuids;
  }
}

/** The first rows after the cursor, found without sorting all. */
class Page {
  #best: Listed[] = [];
  #worst: Listed | undefined;

  constructor(private readonly query: Pick<ListQuery, "order" | "after" | "limit">) {}

  offer(entry: Listed): void {
    const { order, after, limit } = this.query;
    if (limit === 0 || (this.#worst && compareRows(entry.row, this.#worst.row, order) > 0)) return;
    if (after && sortKey(entry.row, order) <= after) return;
    if (this.#best.push(entry) > 2 * limit + 100) this.#worst = this.entries().at(-1);
  }

  entries(): Listed[] {
    const { order, limit } = this.query;
    this.#best = this.#best.sort((a, b) => compareRows(a.row, b.row, order)).slice(0, limit);
    return this.#best;
  }
}
