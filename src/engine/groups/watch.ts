// Waiting on a group. Each look reads only the members that work or have changed, and all of them now and then.
import { groupUuidsOf, hasLanded, isWorking } from "../../core/plan/group.ts";
import { groupTags } from "../../core/plan/marks.ts";
import { isIdle, type Placed } from "../../core/plan/standing.ts";
import { awaitsAutoStart, idOf, needsSomebody } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import { advance } from "../advance.ts";
import { askIfAuto } from "../auto-start.ts";
import type { Context, Waiting } from "../context.ts";
import { findTask } from "../find.ts";
import { every, lookUntil } from "../wait.ts";
import { hasActiveMember } from "./follow.ts";
import { membersOf, survey } from "./survey.ts";

const SWEEP_MS_MIN = 5000;
const SWEEP_MS_PER_MEMBER = 30;
const SHOW_MS_PER_MEMBER = 0.5;
const PROGRESS_MS = 1000;

export interface Sight {
  group: Task;
  all: Placed[];
}

class Watch {
  #members = new Map<string, Task>();
  #changed = new Set<string>();
  #size: number | undefined;
  #sweepAt = 0;

  constructor(
    private readonly context: Context,
    private readonly uuid: string,
  ) {}

  get members(): Task[] {
    return [...this.#members.values()];
  }

  /** Notes a change in the store, and says whether it may matter here. */
  hear(uuid: string): boolean {
    if (this.#members.has(uuid)) this.#changed.add(uuid);
    return uuid === this.uuid || this.#members.has(uuid);
  }

  /** Reads everything, and starts what a process that died should have started. */
  async sweep(): Promise<Sight> {
    const { context } = this;
    const group = await findTask(context, this.uuid);
    const { tasks } = await membersOf(context, group);
    this.#members = new Map(tasks.map((task) => [task.id, task]));
    this.#size = group.taskyard.group?.size;
    const all = await survey(context, tasks);
    const waiting = all.filter(({ standing }) => standing === "waiting").map(({ task }) => task);
    for (const task of waiting.filter(awaitsAutoStart)) await askIfAuto(context, task);
    if (waiting.length > 0 || [group, ...tasks].some(({ taskyard }) => taskyard.busy)) await advance(context);
    this.#sweepAt = performance.now() + Math.max(SWEEP_MS_MIN, tasks.length * SWEEP_MS_PER_MEMBER);
    if (!isIdle(all)) return { group, all };
    // Its last task may have ended since the group's own record was read.
    const settled = await findTask(context, this.uuid);
    return settled.history.length === group.history.length ? { group: settled, all } : this.sweep();
  }

  /** Reads the members that work or have changed. Undefined where it is time to read all. */
  async update(): Promise<Task | undefined> {
    const { store } = this.context;
    const group = await store.get(this.uuid);
    const hasGrown = group?.taskyard.group?.size !== this.#size;
    if (!group || group.taskyard.busy || hasGrown || performance.now() >= this.#sweepAt) return undefined;
    // A hint may be missed, and a supervisor's death changes no file.
    const begun = (await store.marks(groupTags.active(this.uuid))).filter(({ key }) => key !== "wait");
    const working = this.members.filter(isWorking).map(({ id }) => id);
    const stale = new Set([...this.#changed, ...begun.map(({ uuid }) => uuid), ...working]);
    this.#changed.clear();
    for (const uuid of stale) {
      const task = await findTask(this.context, uuid).catch(() => undefined);
      if (!task || !this.#members.has(uuid)) continue;
      this.#members.set(uuid, task);
      for (const parent of groupUuidsOf(task)) if (this.#members.has(parent)) stale.add(parent);
    }
    return group;
  }
}

export type Until = "needed" | "idle";

function isOver({ group, all }: Sight, until: Until): boolean {
  if (group.taskyard.busy || group.taskyard.group?.saving) return false;
  return isIdle(all) || (until === "needed" && all.some(({ standing }) => standing === "needy"));
}

/** Says no at little cost, whatever the size of the plan. */
async function mayBeOver(context: Context, group: Task, members: Task[], until: Until): Promise<boolean> {
  const mayNeed = (task: Task) => needsSomebody(task) && !hasLanded(task);
  if (until === "needed" && members.some(mayNeed)) return true;
  return !members.some(isWorking) && !(await hasActiveMember(context, group));
}

const progressOf = (group: Task, members: Task[]): string =>
  `${idOf(group)}: ${members.filter(hasLanded).length} landed, ${members.filter(isWorking).length} at work`;

export interface GroupWait extends Waiting {
  seconds: number;
  until?: Until;
  /** Called with each change; in a large plan, a few times a second. */
  onSight?(sight: Sight): void | Promise<void>;
}

/** Waits until one of its tasks needs somebody or, with `idle`, until nothing goes on by itself. */
export async function waitForGroup(context: Context, uuid: string, options: GroupWait) {
  const { seconds, signal, until = "needed", onProgress, onSight } = options;
  const watch = new Watch(context, uuid);
  const isProgressDue = every(PROGRESS_MS);
  let showAt = 0;

  async function see(): Promise<Sight | undefined> {
    const group = await watch.update();
    if (!group) return watch.sweep();
    const { members } = watch;
    if (onProgress && isProgressDue()) onProgress(progressOf(group, members));
    const isToShow = onSight !== undefined && performance.now() >= showAt;
    if (!isToShow && !(await mayBeOver(context, group, members, until))) return undefined;
    showAt = performance.now() + members.length * SHOW_MS_PER_MEMBER;
    const glimpse = { group, all: await survey(context, members) };
    // What was kept from earlier looks may be out of date, so only a full reading ends the wait.
    return isOver(glimpse, until) ? watch.sweep() : glimpse;
  }

  async function look(): Promise<Sight | undefined> {
    const sight = await see();
    if (sight) await onSight?.(sight);
    return sight && isOver(sight, until) ? sight : undefined;
  }
  const met = await lookUntil(context, look, { seconds, signal, matters: (changed) => watch.hear(changed) });
  return { ...(met ?? (await watch.sweep())), timed_out: !met };
}
