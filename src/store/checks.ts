// What every store asks of its arguments.
import { NAME, NAME_RULE, UUID } from "../core/names.ts";
import { Refusal } from "../core/refusal.ts";
import type { Task } from "../core/task/task.ts";
import { decode } from "./codec/record.ts";
import type { Source } from "./store.ts";

export const notFound = (uuid: string) =>
  new Refusal("not_found", `There is no task ${uuid}. List the tasks to find its id.`);

export function checkedUuid(uuid: string): string {
  if (UUID.test(uuid)) return uuid;
  throw new Refusal("invalid_input", `${JSON.stringify(uuid)} is not a UUID.`);
}

export function checkedName(name: string): string {
  if (NAME.test(name)) return name;
  throw new Refusal("invalid_input", `The name ${JSON.stringify(name)} must be ${NAME_RULE}.`);
}

export function checkedPath(name: string): string {
  if (!name.split("/").some((part) => /^\.{0,2}$|[\0\\]/.test(part))) return name;
  throw new Refusal("invalid_input", `${JSON.stringify(name)} is not a path in a task's folder.`);
}

export async function taskIn({ text, location, filename }: Source): Promise<Task> {
  const task = await decode(text, location);
  if (!(task instanceof Refusal)) return task;
  throw new Refusal("invalid_input", `The record ${filename} is damaged: ${task.message}.`);
}

type Content = Pick<Source, "text" | "location"> | undefined;

/** Two absent records are the same too. */
export const isSameRecord = (a: Content, b: Content): boolean =>
  a?.text === b?.text && a?.location === b?.location;
