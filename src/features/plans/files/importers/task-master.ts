import { dirname, join } from "node:path";
import * as z from "zod";
import { isObject } from "../../../../core/data.ts";
import { invalid } from "../../../../core/refusal.ts";
import { readJson } from "../../../../platform/durable.ts";
import type { ImportedItem, PlanFormat, PlanSource } from "../format.ts";
import { field, headed, itemOf, ownId, paragraphs, standingOf } from "./parts.ts";

const DEFAULT_TAG = "master";

const texts = { description: field.text, details: field.text, testStrategy: field.text, status: field.word };
const subtaskSchema = z.object({ title: field.required, ...texts });
const taskSchema = z.object({
  id: field.required,
  title: field.required,
  ...texts,
  dependencies: field.ids,
  subtasks: z.array(subtaskSchema).nullish(),
});
type Subtask = z.infer<typeof subtaskSchema>;

const tasksIn = (data: unknown): unknown[] | undefined =>
  isObject(data) && Array.isArray(data.tasks) ? data.tasks : undefined;

/** A plan of our own that lacks its prompts has `tasks` too, but no titles. */
const isTheirs = (tasks: unknown[] = []) => tasks.some((task) => isObject(task) && "title" in task);

/** The tag that the user is working in. */
function currentTag(path: string | undefined): unknown {
  const state = path && readJson(join(dirname(path), "..", "state.json"));
  return isObject(state) ? state.currentTag : undefined;
}

function chooseTag(tags: string[], { tag, path }: PlanSource): string {
  const wanted = tag === undefined ? [currentTag(path), DEFAULT_TAG, tags.length === 1 && tags[0]] : [tag];
  const chosen = wanted.find((name): name is string => tags.some((known) => known === name));
  if (chosen) return chosen;
  throw invalid(
    `${tag ? `it has no tag ${tag}` : "it has several tags"}. Give one of ${tags.join(", ")} as --tag.`,
  );
}

const subtaskText = ({ title, description, details, testStrategy }: Subtask) =>
  paragraphs(`### ${title}`, description, details, testStrategy && `To test it: ${testStrategy}`);

function itemsOf(given: unknown[]): ImportedItem[] {
  const tasks = given.map((task, index) => itemOf(taskSchema, task, `task ${index + 1}`));
  const ids = new Set(tasks.map(({ id }) => id));
  // `4.2` is a subtask of task 4.
  const taskNamed = (id: string) => (ids.has(id) ? id : id.replace(/\.\d+$/, ""));
  return tasks.map(({ id, title, description, details, testStrategy, status, dependencies, subtasks }) => {
    const promptWith = (steps: Subtask[]) =>
      paragraphs(
        title,
        description,
        headed("Details", details),
        headed("How to test it", testStrategy),
        headed("Steps", paragraphs(...steps.map(subtaskText))),
      );
    const isOpen = (step: Subtask) => !Object.values(standingOf(step.status)).includes(true);
    return {
      id: ownId(id),
      prompt: promptWith(subtasks?.filter(isOpen) ?? []),
      wholePrompt: promptWith(subtasks ?? []),
      depends_on: dependencies
        .map(taskNamed)
        .filter((other) => other !== id)
        .map(ownId),
      ...standingOf(status),
    };
  });
}

export const taskMaster: PlanFormat = {
  name: "task-master's tasks.json",
  read(source) {
    if (!isObject(source.data)) return undefined;
    const tagged = isTheirs(tasksIn(source.data)) ? { [DEFAULT_TAG]: source.data } : source.data;
    const tags = Object.keys(tagged).filter((tag) => tasksIn(tagged[tag]));
    if (!tags.some((tag) => isTheirs(tasksIn(tagged[tag])))) return undefined;
    const tag = chooseTag(tags, source);
    return {
      // Each tag numbers its tasks from 1.
      name: tag === DEFAULT_TAG ? undefined : tag,
      items: itemsOf(tasksIn(tagged[tag]) ?? []),
      notice: tags.length > 1 && !source.tag ? `This is the tag ${tag}; --tag picks another.` : undefined,
    };
  },
};
