// Where each of a set of tasks stands. Waits, the live view, the report and a group's own state all go by this.

import type { Dependencies } from "../gate/gate.ts";
import { uuidOf } from "../ids.ts";
import { isDone } from "../landing/state.ts";
import { idOf, needsSomebody, stateOf } from "../task/state.ts";
import { isGivenUp } from "../task/states.ts";
import type { Task } from "../task/task.ts";
import { hasAttempts, hasLanded, isPlan, isWorking } from "./group.ts";

export type Standing =
  /** Merged, or accepted with nothing to merge. */
  | "done"
  | "discarded"
  /** It has a run or a chore. */
  | "working"
  /** For a slot, the clock or a teammate. */
  | "waiting"
  /** For tasks that go on by themselves. */
  | "queued"
  | "needy"
  /** By a limit, or by a task that needs somebody. */
  | "held"
  /** Behind a task that failed, was cancelled or was discarded. */
  | "stranded";

export interface Placed {
  task: Task;
  standing: Standing;
  /** The ids of the tasks that hold or strand it, however far back they lie. */
  behind: string[];
}

/** What the gate says of a task that waits for a run. */
export interface Hindrance {
  unmet: Dependencies;
  /** Something else stands in its way, which will not pass by itself. */
  isHeld: boolean;
}

/** A task with attempts stands as the first of them does in this order. */
const PRECEDENCE: Standing[] = [
  "done",
  "working",
  "waiting",
  "queued",
  "needy",
  "held",
  "stranded",
  "discarded",
];
const GOES_ON: Standing[] = ["working", "waiting", "queued"];
const BEHIND_MAX = 20;

export const isFinished = ({ standing }: Placed): boolean => standing === "done" || standing === "discarded";

export const isIdle = (all: Placed[]): boolean =>
  !all.some(({ task, standing }) => GOES_ON.includes(standing) || isWorking(task));

/** The members that a group counts as its tasks. A plan counts a task with attempts once. */
export const ownMembers = (group: Task, all: Placed[]): Placed[] =>
  isPlan(group) ? all.filter(({ task }) => !task.taskyard.member?.attempt_of) : all;

export const idsThat = (standing: Standing, all: Placed[]): string[] =>
  all.filter((placed) => placed.standing === standing).map(({ task }) => idOf(task));

function ownStanding(task: Task): Standing {
  const state = stateOf(task);
  const { cancel } = task.taskyard;
  if (state === "discarded") return "discarded";
  if (isWorking(task)) return needsSomebody(task) ? "needy" : "working";
  if (isDone(task)) return "done";
  if (cancel?.with_plan && state !== "unknown") return "held";
  return needsSomebody(task) ? "needy" : "waiting";
}

/** `hindrances` is by UUID. The answer is in the order of `tasks`. */
export function placeAll(tasks: Task[], hindrances: Map<string, Hindrance>): Placed[] {
  const attempts = new Map<string, Task[]>();
  for (const task of tasks) {
    const parent = task.taskyard.member?.attempt_of;
    if (parent) attempts.set(uuidOf(parent), [...(attempts.get(uuidOf(parent)) ?? []), task]);
  }
  const known = new Map<string, Placed>();

  function behindDependencies(task: Task, unmet: Dependencies): Placed {
    const causes = [...unmet].map(([id, other]) => {
      if (!other) return { standing: "stranded", behind: [id] };
      const { standing, behind } = place(other);
      if (GOES_ON.includes(standing)) return { standing: "queued", behind: [] };
      if (standing === "held" || standing === "stranded") return { standing, behind };
      return { standing: isGivenUp(stateOf(other)) ? "stranded" : "held", behind: [id] };
    });
    const standing =
      (["stranded", "held"] as const).find((kind) => causes.some((cause) => cause.standing === kind)) ??
      "queued";
    const behind = causes.flatMap((cause) => (cause.standing === standing ? cause.behind : []));
    return { task, standing, behind: [...new Set(behind)].slice(0, BEHIND_MAX) };
  }

  function placed(task: Task): Placed {
    const tries = hasAttempts(task) ? attempts.get(task.id)?.map(place) : undefined;
    const [first] =
      tries?.sort((a, b) => PRECEDENCE.indexOf(a.standing) - PRECEDENCE.indexOf(b.standing)) ?? [];
    if (first) return { ...first, task };
    const hindrance = hindrances.get(task.id);
    if (hindrance?.unmet.size) return behindDependencies(task, hindrance.unmet);
    return { task, standing: hindrance?.isHeld ? "held" : ownStanding(task), behind: [] };
  }

  function place(task: Task): Placed {
    const found = known.get(task.id) ?? placed(task);
    known.set(task.id, found);
    return found;
  }
  return tasks.map(place);
}

/** By state, with the merged tasks apart from the other accepted ones. */
export function countsOf(all: Placed[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { task } of all) {
    const state = stateOf(task);
    const key = state === "accepted" && hasLanded(task) ? "merged" : state;
    counts[key] = (counts[key] ?? 0) + 1;
  }
  return counts;
}
