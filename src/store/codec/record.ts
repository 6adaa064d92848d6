// Between a task and the YAML text of its record.
import { TASK_FILE_BYTES_MAX } from "../../core/limits.ts";
import { messageOf, must, Refusal } from "../../core/refusal.ts";
import { type Location, type Task, taskFrom } from "../../core/task/task.ts";
import { mayHaveTooManyTokens, writeOwnStyle } from "./own-style.ts";
import { readOwnStyle } from "./own-style-reader.ts";
import { TextCache } from "./text-cache.ts";

export const TOO_LARGE = "it is past the limit of 4 MB";

const tasksRead = new TextCache<Task>(4_000_000);

/** What is written of a task: not its location, nor an account with nothing in it. */
function recordOf({ queue_location: _, ...record }: Task): object {
  const { format: _format, runs, ...rest } = record.taskyard;
  const isBlank = runs.length === 0 && Object.values(rest).every((value) => value === undefined);
  return isBlank ? { ...record, taskyard: undefined } : record;
}

/** The text holds the task and nothing else, so writing it anew loses nothing. */
function isOwn(text: string, task: Task): boolean {
  try {
    return writeOwnStyle(recordOf(task)) === text;
  } catch {
    return false;
  }
}

function readQuickly(text: string): Task | undefined {
  const data = readOwnStyle(text);
  const task = data && taskFrom(data, "queue");
  if (!task || task instanceof Refusal) return undefined;
  // Any other record needs the parser when it is changed, so it must be within the parser's limit.
  return !mayHaveTooManyTokens(text) || isOwn(text, task) ? task : undefined;
}

async function readAnyStyle(text: string): Promise<Task | Refusal> {
  const { dataOf, readDocument } = await import("./document.ts");
  try {
    return taskFrom(dataOf(readDocument(text).contents), "queue");
  } catch (error) {
    return new Refusal("store_unavailable", messageOf(error));
  }
}

const isTooLarge = (text: string): boolean =>
  text.length > TASK_FILE_BYTES_MAX / 3 && Buffer.byteLength(text) > TASK_FILE_BYTES_MAX;

const located = (task: Task | Refusal, location: Location): Task | Refusal =>
  task instanceof Refusal || location === "queue" ? task : { ...task, queue_location: location };

/** For a pass over many records, which would only push the useful ones out of the cache. */
export async function decodeUncached(text: string, location: Location): Promise<Task | Refusal> {
  if (isTooLarge(text)) return new Refusal("store_unavailable", TOO_LARGE);
  return located(readQuickly(text) ?? (await readAnyStyle(text)), location);
}

/** The refusal for a damaged record gives the cause alone: the store knows where the record is. */
export async function decode(text: string, location: Location): Promise<Task | Refusal> {
  const cached = tasksRead.get(text);
  if (cached) return located(cached, location);
  const task = await decodeUncached(text, "queue");
  return task instanceof Refusal ? task : located(tasksRead.set(text, task), location);
}

/** Puts the keys in written order, and keeps out what would read back as damaged. */
function checked(task: Task): Task {
  const read = taskFrom(task, task.queue_location);
  if (!(read instanceof Refusal)) return read;
  throw new Refusal("invalid_input", `Task ${task.id} cannot be stored: ${read.message}.`);
}

function withinLimit(text: string, task: Task): string {
  if (!isTooLarge(text)) return text;
  throw new Refusal(
    "limit_exceeded",
    `The record of task ${task.id} would grow past the limit of 4 MB. Send less text, or submit a new task.`,
  );
}

export const encode = (task: Task): string => withinLimit(writeOwnStyle(recordOf(checked(task))), task);

/** The text of a record with `changed` in it; the very same text if nothing written has changed. */
export async function rewrite(text: string, changed: Task): Promise<string> {
  const task = must(await decode(text, "queue"));
  if (isOwn(text, task)) return encode(changed);
  const after = { ...checked(changed), queue_location: task.queue_location };
  // Writing it also refuses a value that is nested too deeply.
  if (writeOwnStyle(after) === writeOwnStyle(task)) return text;
  const { patchText } = await import("./patch.ts");
  return withinLimit(patchText(text, task, after), changed);
}
