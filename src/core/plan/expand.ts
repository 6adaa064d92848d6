// From the `tasks` of a plan to the arguments of one submit each, in an order in which they can be saved.
import { uuidOf } from "../ids.ts";
import { NAME, NAME_RULE } from "../names.ts";
import { invalid, Refusal } from "../refusal.ts";
import { clip, few } from "../text.ts";
import { nearest } from "../validate.ts";

export type Arguments = Record<string, unknown>;

/** At the top of a plan these describe the plan. Any other argument there is a default for its tasks. */
const OF_THE_PLAN = [
  "id",
  "prompt",
  "tasks",
  "plan",
  "branch",
  "base",
  "max_parallel",
  "max_cost_usd",
  "max_tokens",
  "start",
  "wait_s",
  "until",
];
const NEVER_OF_A_TASK = ["tasks", "plan", "branch", "base", "repo", "max_parallel", "wait_s", "until"];
/** One of these says who does the work. */
const WORKER_ARGUMENTS = ["backend", "target_agent", "attempts"];

export const without = (given: Arguments, keys: string[]): Arguments =>
  Object.fromEntries(Object.entries(given).filter(([key]) => !keys.includes(key)));

export const defaultsIn = (plan: Arguments): Arguments => without(plan, OF_THE_PLAN);

/** A model belongs to its backend, so both give way to another worker. */
export function overridden(defaults: Arguments, own: Arguments): Arguments {
  const hasOtherWorker = WORKER_ARGUMENTS.some((key) => own[key] !== undefined && own[key] !== defaults[key]);
  return { ...without(defaults, hasOtherWorker ? [...WORKER_ARGUMENTS, "model"] : []), ...own };
}

function withDefaults(defaults: Arguments, own: Arguments): Arguments {
  const hasWorktree = (own.isolation ?? defaults.isolation) !== "none";
  const inherited = hasWorktree
    ? { isolation: "worktree", ...defaults }
    : without(defaults, ["setup", "land"]);
  return overridden({ workflow_mode: "auto", ...inherited }, own);
}

export const memberId = (group: string, short: string | number): string => `${group}.${short}`;

export interface PlannedTask {
  id: string;
  /** Where it stands in the request, for refusals. */
  where: string;
  /** Its arguments, with the plan's defaults and full ids. */
  given: Arguments;
}

/** A refusal about one task of many says which. */
export const about = ({ where }: Pick<PlannedTask, "where">, { code, message }: Refusal): Refusal =>
  new Refusal(code, `${where}: ${message.replace(/^agent_submit: /, "")}`);

export function idProblem(id: string): Refusal | undefined {
  if (!NAME.test(id)) return invalid(`id ${clip(id, 100)} must be ${NAME_RULE}. Shorten it.`);
  if (!/\.\.|\.$|\.lock$/.test(id)) return undefined;
  return invalid(
    `id ${id} cannot name a branch. Choose one with no ".." that ends in neither "." nor ".lock".`,
  );
}

const namesIn = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : []);

/** People and models write the ids 1, 2, 3 as numbers. */
const asText = (value: unknown) => (Number.isInteger(value) ? String(value) : value);

function named(plan: string, own: Arguments, index: number): PlannedTask & { short: string } {
  const short = asText(own.id);
  const isNamed = typeof short === "string" && NAME.test(short);
  const where = isNamed ? `tasks[${index}] (${short})` : `tasks[${index}]`;
  const refused = (problem: Refusal) => about({ where }, problem);
  if (!isNamed) throw refused(invalid(short === undefined ? "id is required." : `id must be ${NAME_RULE}.`));
  const id = memberId(plan, short);
  const problem = idProblem(id);
  if (problem) throw refused(problem);
  const misplaced = NEVER_OF_A_TASK.find((key) => key in own);
  if (misplaced)
    throw refused(invalid(`${misplaced} belongs to the plan, not to one of its tasks. Move it there.`));
  return { id, short, where, given: own };
}

/** Each task after those that it depends on, and otherwise as they were given. */
function inOrder(tasks: PlannedTask[]): PlannedTask[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const placed = new Set<PlannedTask>();
  const path = new Set<PlannedTask>();
  function place(task: PlannedTask): void {
    if (placed.has(task)) return;
    if (path.has(task)) {
      const circle = [...path].slice([...path].indexOf(task)).map(({ id }) => id);
      const cause = `depends_on forms a cycle: ${[...few(circle, 20), task.id].join(" -> ")}.`;
      throw about(task, invalid(`${cause} Drop one of those.`));
    }
    path.add(task);
    for (const id of namesIn(task.given.depends_on)) {
      const sibling = byId.get(id);
      if (sibling) place(sibling);
    }
    path.delete(task);
    placed.add(task);
  }
  for (const task of tasks) place(task);
  return [...placed];
}

export interface PlanOutline {
  id: string;
  defaults: Arguments;
  /** The UUIDs of the tasks that it has already. */
  saved: Set<string>;
}

/** It refuses by throwing. Each task's arguments are tested later, as those of any submit are. */
export function expand({ id: plan, defaults, saved }: PlanOutline, tasks: Arguments[]): PlannedTask[] {
  const all = tasks.map((own, index) => named(plan, own, index));
  const siblings = new Map<string, PlannedTask>();
  for (const task of all) {
    const earlier = siblings.get(task.short);
    if (earlier) throw about(task, invalid(`id repeats that of ${earlier.where}. Give each task its own.`));
    siblings.set(task.short, task);
  }
  const isSibling = (name: string) => siblings.has(name) || saved.has(uuidOf(memberId(plan, name)));
  const fullId = (name: unknown) =>
    typeof name === "string" && isSibling(name) ? memberId(plan, name) : name;
  const planned = all.map(({ id, where, given: own }) => {
    const { depends_on: mine = [] } = own;
    // The plan's own dependencies hold for each task: dropping them would start work early.
    const depends_on = Array.isArray(mine)
      ? [...namesIn(defaults.depends_on), ...mine.map(asText).map(fullId)]
      : mine;
    return { id, where, given: { ...withDefaults(defaults, own), id, depends_on } };
  });
  return inOrder(planned);
}

export function unknownDependency(name: string, siblings: string[]): Refusal {
  const hint = siblings.length > 0 ? ` (did you mean "${nearest(name, siblings)}"?)` : "";
  return new Refusal(
    "not_found",
    `depends_on names ${name}, which is neither in the plan nor a task${hint}.`,
  );
}
