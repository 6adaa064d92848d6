// From a UUID to its file. `.ids/<uuid>` holds the file's name, which a move leaves as it is.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { UUID } from "../../core/names.ts";
import { LOCATIONS } from "../../core/task/task.ts";
import { ifPresent } from "../../platform/durable.ts";
import { ifPossible, isThere } from "./failure.ts";
import {
  allPlaces,
  apparentId,
  type DamagedFile,
  decodeFile,
  isTaskName,
  type Place,
  readRaw,
  readTaskFile,
  shortIdIn,
  type TaskFile,
} from "./folder.ts";
import { pacer } from "./pace.ts";

type Found = TaskFile | DamagedFile | undefined;

const isNamedTask = (uuid: string): boolean => uuid[14] === "5";

export class Finder {
  readonly directory: string;

  constructor(private readonly queue: string) {
    this.directory = `${queue}/.ids`;
  }

  /** Looks through the directory if need be, since other programs write no pointers. */
  async find(uuid: string): Promise<Found> {
    if (!UUID.test(uuid)) return undefined;
    return (await this.#follow(uuid)) ?? this.#search(uuid);
  }

  /** Whether the task exists, for an id that only Taskyard gives out. One with no pointer costs no search. */
  async findOwn(uuid: string): Promise<Found> {
    return this.hasPointer(uuid) || this.hasPointer(uuid.slice(0, 8)) ? this.find(uuid) : undefined;
  }

  /**
   * Comes before a new file, so that no crash leaves a file of ours without its pointer. It is not synced:
   * a torn pointer leads to a search, and `rebuildIfNeeded` replaces one that a power cut has lost.
   */
  point(id: string, name: string): void {
    if (this.hasPointer(id) && this.#nameOf(id) === name) return;
    mkdirSync(this.directory, { recursive: true });
    writeFileSync(`${this.directory}/${id}`, name);
  }

  /**
   * Like `point`, for a task's only file. Reading each pointer too would double a rebuild's reads, and under its
   * regular name a file is found even by a wrong one.
   */
  makeFindable(uuid: string, name: string): void {
    if (shortIdIn(name) !== uuid.slice(0, 8) || !existsSync(`${this.directory}/${uuid}`))
      this.point(uuid, name);
  }

  hasPointer(id: string): boolean {
    return isThere(`${this.directory}/${id}`);
  }

  #nameOf(id: string): string | undefined {
    return ifPresent(() => readFileSync(`${this.directory}/${id}`, "utf8"));
  }

  async #follow(uuid: string): Promise<Found> {
    const name = this.#nameOf(uuid);
    if (!name || !isTaskName(name)) return undefined;
    // The root again at the end: a reader holds no lock, and the file may be moving back.
    for (const location of [...LOCATIONS, "queue" as const]) {
      const file = await readTaskFile(this.queue, { location, name });
      if (file && (!file.task || file.task.id === uuid)) return file;
    }
    return undefined;
  }

  async #search(uuid: string): Promise<Found> {
    const places = allPlaces(this.queue);
    const isLikely = ({ name }: Place) => uuid.startsWith(shortIdIn(name) ?? "");
    // A file copied and edited by hand may carry another task's name, but hardly the UUID of a named task.
    const unlikely = isNamedTask(uuid) ? [] : places.filter((place) => !isLikely(place));
    const mention = new RegExp(uuid, "i");
    const pace = pacer();
    for (const place of [...places.filter(isLikely), ...unlikely]) {
      await pace();
      const raw = readRaw(this.queue, place);
      if (!raw || !(mention.test(raw.text) || place.name.includes(uuid.slice(0, 8)))) continue;
      const file = await decodeFile(raw);
      if (!uuid.startsWith(file.task?.id ?? apparentId(file as DamagedFile) ?? "none")) continue;
      if (file.task) ifPossible(() => this.point(uuid, file.name));
      return file;
    }
    return undefined;
  }
}
