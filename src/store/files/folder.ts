// The queue directory: where task files lie, what they are called, and how one is read.

import { closeSync, constants, fstatSync, openSync, readdirSync, readSync, type Stats } from "node:fs";
import { readdir } from "node:fs/promises";
import { TASK_FILE_BYTES_MAX } from "../../core/limits.ts";
import { errnoOf, messageOf, Refusal } from "../../core/refusal.ts";
import { LOCATIONS, type Location, type Task } from "../../core/task/task.ts";
import { iso } from "../../core/time.ts";
import { ifPresent } from "../../platform/durable.ts";
import { decode, TOO_LARGE } from "../codec/record.ts";

/** Other programs share the queue, so the umask alone decides who may use what is made in it. */
export const SHARED_DIRECTORY = 0o777;
export const SHARED_FILE = 0o666;

export interface Place {
  location: Location;
  name: string;
}

export interface RawFile extends Place {
  text: string;
  stats?: Stats;
  /** Why there is no text. */
  problem?: string;
}

export type TaskFile = RawFile & { task: Task };
export type DamagedFile = RawFile & { task?: undefined; problem: string };

export const directoryOf = (queue: string, location: Location): string =>
  location === "queue" ? queue : `${queue}/${location}`;

export const pathOf = (queue: string, { location, name }: Place): string =>
  `${directoryOf(queue, location)}/${name}`;

export const isTaskName = (name: string): boolean => /^[^./\0][^/\0]*\.yml$/.test(name);

export function regularName(createdMs: number, uuid: string): string {
  const time = iso(createdMs).slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${time}-${uuid.slice(0, 8)}.yml`;
}

/** The start of an id, which a regular name ends in. */
export const shortIdIn = (name: string): string | undefined =>
  /^\d{8}-\d{6}-([\da-f]{8})\.yml$/.exec(name)?.[1];

/**
 * Of several files with one id, the lowest counts. The Python dispatcher leaves an `<id>.yml` beside a
 * task's own file, and that must not bring the task back once it is archived.
 */
export function rankOf({ location, name }: Place): number {
  const isStray = /^[\da-f-]{36}\.yml$/.test(name);
  return (isStray ? 10 : 0) + 2 * LOCATIONS.indexOf(location) + (shortIdIn(name) ? 0 : 1);
}

function byRank(places: Place[]): Place[] {
  const ranks: Place[][] = [];
  for (const place of places) {
    const rank = rankOf(place);
    ranks[rank] ??= [];
    ranks[rank].push(place);
  }
  return ranks.flat();
}

const taskFilesAmong = (names: string[], location: Location): Place[] =>
  names.filter(isTaskName).map((name) => ({ location, name }));

/** Every task file, by rank. */
export const allPlaces = (queue: string): Place[] =>
  byRank(
    LOCATIONS.flatMap((location) =>
      taskFilesAmong(ifPresent(() => readdirSync(directoryOf(queue, location))) ?? [], location),
    ),
  );

/** The task files that are not known yet, by rank. Another thread reads the directories. */
export async function newPlaces(
  queue: string,
  isKnown: (location: Location, name: string) => boolean,
): Promise<Place[]> {
  const found = LOCATIONS.map(async (location) => {
    const names = await readdir(directoryOf(queue, location)).catch((error) =>
      errnoOf(error) === "ENOENT" ? [] : Promise.reject(error),
    );
    return taskFilesAmong(
      names.filter((name) => !isKnown(location, name)),
      location,
    );
  });
  return byRank((await Promise.all(found)).flat());
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** `readFileSync` would ask for the size once more. */
function readBytes(fd: number, size: number): Buffer {
  const buffer = Buffer.allocUnsafe(size);
  let filled = 0;
  while (filled < size) {
    const count = readSync(fd, buffer, filled, size - filled, filled);
    if (count === 0) return buffer.subarray(0, filled);
    filled += count;
  }
  return buffer;
}

export function readRaw(queue: string, place: Place): RawFile | undefined {
  const { location, name } = place;
  let fd: number | undefined;
  try {
    // Without O_NONBLOCK, opening a named pipe would never return.
    fd = ifPresent(() => openSync(pathOf(queue, place), constants.O_RDONLY | constants.O_NONBLOCK));
    if (fd === undefined) return undefined;
    const stats = fstatSync(fd);
    if (!stats.isFile()) return { location, name, text: "", stats, problem: "it is not a regular file" };
    if (stats.size > TASK_FILE_BYTES_MAX) return { location, name, text: "", stats, problem: TOO_LARGE };
    return { location, name, text: utf8.decode(readBytes(fd, stats.size)), stats };
  } catch (error) {
    // These say nothing about this one file.
    if (["EMFILE", "ENFILE", "ENOTDIR"].includes(errnoOf(error))) throw error;
    return { location, name, text: "", problem: messageOf(error) };
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

export async function decodeFile(file: RawFile, read = decode): Promise<TaskFile | DamagedFile> {
  if (file.problem) return { ...file, problem: file.problem };
  const task = await read(file.text, file.location);
  return task instanceof Refusal ? { ...file, problem: task.message } : Object.assign(file, { task });
}

export async function readTaskFile(
  queue: string,
  place: Place,
  read = decode,
): Promise<TaskFile | DamagedFile | undefined> {
  const file = readRaw(queue, place);
  return file && decodeFile(file, read);
}

/** The id of a damaged file, or failing that its first 8 characters, as far as the file still tells. */
export const apparentId = ({ text, name }: DamagedFile): string | undefined =>
  /^id: *["']?([\da-f-]{36})/im.exec(text)?.[1]?.toLowerCase() ?? shortIdIn(name);
