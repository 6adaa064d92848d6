// The arguments of `agent_submit` that a plan's file stands for.

import { basename, dirname, extname, resolve } from "node:path";
import { isObject } from "../../../core/data.ts";
import { digest } from "../../../core/digest.ts";
import { uuidOf } from "../../../core/ids.ts";
import { type Arguments, overridden } from "../../../core/plan/expand.ts";
import { invalid, Refusal } from "../../../core/refusal.ts";
import { few } from "../../../core/text.ts";
import type { Context } from "../../../engine/context.ts";
import { ITEM_ID_CHARS_MAX } from "./format.ts";
import { FORMATS } from "./formats.ts";
import { deferredAmong, type Saved, tasksFrom } from "./imported.ts";
import type { ParsedSource } from "./source.ts";

/** Leaves room for a dot, an item's id, and an attempt's number. */
const MADE_ID_CHARS_MAX = 64 - ITEM_ID_CHARS_MAX - 3;
/** Every project has files and folders of these names, so they do not tell plans apart. */
const COMMON_NAME = /^\.?(plans?|tasks?|todo|prd|issues|backlog|beads|taskmaster|docs)$/i;

function idFrom(name = ""): string | undefined {
  const words = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join("-").slice(0, MADE_ID_CHARS_MAX).replace(/-$/, "");
}

/** The same for the same file, so that applying it again is a repeat. */
function idFor({ path, text }: ParsedSource): string {
  if (!path) return `plan-${digest(text).slice(0, 6)}`;
  let name = basename(path, extname(path));
  for (let folder = dirname(path); COMMON_NAME.test(name); folder = dirname(folder)) name = basename(folder);
  return idFrom(name) ?? `plan-${digest(path).slice(0, 6)}`;
}

const savedIn =
  ({ store }: Context, plan: string): Saved =>
  async (item) => {
    const task = await store.get(uuidOf(`${plan}.${item}`));
    const depends_on = task?.taskyard.input?.depends_on.map((name) => name.slice(plan.length + 1));
    return task && depends_on && { prompt: task.payload.description, depends_on };
  };

/** Hears what an import chose or left out. */
type Tell = (notice: string) => void;

async function imported(context: Context, source: ParsedSource, tell: Tell, givenId?: string) {
  for (const format of FORMATS) {
    const plan = format.read(source);
    if (!plan) continue;
    const id = givenId ?? idFrom(plan.name) ?? idFor(source);
    const tasks = await tasksFrom(plan.items, savedIn(context, id));
    const deferred = few([...deferredAmong(plan.items)], 10).join(", ");
    if (plan.notice) tell(plan.notice);
    if (deferred) tell(`Left out, since they are deferred or wait for an item that is: ${deferred}.`);
    if (tasks.length === 0) throw invalid("no item is open, so there is nothing to do.");
    return { id, prompt: plan.prompt, tasks };
  }
  return undefined;
}

function unknownForm({ name, text = "", syntaxError }: ParsedSource): Refusal {
  const isMeantAsData = /\.(ya?ml|json)$/i.test(name) || /^tasks:|^\s*\{/m.test(text);
  if (syntaxError && isMeantAsData) return invalid(`it cannot be read as YAML or JSON: ${syntaxError}.`);
  const forms = ["YAML or JSON with a list of tasks, each with id and prompt", ...FORMATS.map((f) => f.name)];
  return invalid(`it is no plan of a known form. The forms are: ${forms.join("; ")}.`);
}

async function planIn(
  context: Context,
  source: ParsedSource,
  tell: Tell,
  givenId?: string,
): Promise<Arguments> {
  const own = isObject(source.asTyped) && "tasks" in source.asTyped ? source.asTyped : undefined;
  // Other tools' files have `tasks` too, but none of them calls a task's text its prompt.
  const hasPrompts =
    Array.isArray(own?.tasks) && own.tasks.some((task) => isObject(task) && "prompt" in task);
  const plan = (hasPrompts ? own : await imported(context, source, tell, givenId)) ?? own;
  if (!plan) throw unknownForm(source);
  return plan;
}

/** A refusal of `work` will name the file. */
export async function aboutFile<T>({ name }: ParsedSource, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Refusal && error.code !== "store_unavailable")
      error.message = `${name}: ${error.message.replace(/^agent_submit: /, "")}`;
    throw error;
  }
}

/** `flags` replace the file's own defaults, and never what a task says. */
export async function readPlan(
  context: Context,
  source: ParsedSource,
  flags: Arguments,
  tell: Tell = () => {},
): Promise<Arguments> {
  const inFile = await planIn(context, source, tell, typeof flags.id === "string" ? flags.id : undefined);
  const { id = idFor(source), prompt, cwd, tasks, ...defaults } = overridden(inFile, flags);
  return {
    id,
    prompt: prompt ?? `Carry out the plan ${id}.`,
    cwd: typeof cwd === "string" ? resolve(cwd) : (cwd ?? (defaults.repo ? undefined : process.cwd())),
    ...defaults,
    tasks: tasks ?? [],
  };
}
