// What a group puts in the way of its members' runs. The gate has a rule for each.

import type { Budget } from "../run/usage.ts";
import { spentLimit } from "../run/usage.ts";
import { idOf } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { isPlan, isStopped } from "./group.ts";

export interface GroupFacts {
  id: string;
  /** Absent where its record is missing or cannot be read. */
  group?: Task;
  left: Budget;
  isFull: boolean;
}

export interface Hold {
  labels: string[];
  message: string;
  holdsAll?: boolean;
}

/** A task with attempts may be part of a plan, whose other tasks it does not hold. */
const isOutermost = (group: Task | undefined) => group !== undefined && !group.taskyard.member;

export function stopOf({ id, group }: GroupFacts): Hold | undefined {
  const held = (label: string, next: string) => ({
    labels: [label],
    message: `The ${label}. ${next}`,
    holdsAll: isOutermost(group),
  });
  if (!group?.taskyard.group) return held(`record of ${id} cannot be read`, "Repair it.");
  if (!isPlan(group)) return undefined;
  if (isStopped(group)) return held(`plan ${id} is cancelled`, "Start the plan to go on.");
  if (group.status === "parked") return held(`plan ${id} is parked`, "The operator can unpark it.");
  return group.status === "approved" ? held(`plan ${id} has not been started`, "Start the plan.") : undefined;
}

export function overspendingOf({ id, group, left }: GroupFacts): Hold | undefined {
  const spent = spentLimit(left);
  return (
    spent && {
      labels: [`budget: ${spent} of ${id} is spent`],
      message: `The tasks of ${id} have spent its budget. Submit ${id} again with a higher ${spent}.`,
      holdsAll: isOutermost(group),
    }
  );
}

export const savingOf = ({ id, group }: GroupFacts): Hold | undefined =>
  group?.taskyard.group?.saving
    ? {
        labels: [`${id} is being saved`],
        message: `The tasks of ${id} are being saved. Try again in a moment.`,
        holdsAll: true,
      }
    : undefined;

export const fullnessOf = ({ id, isFull }: GroupFacts): Hold | undefined =>
  isFull
    ? {
        labels: ["max_parallel"],
        message: `Plan ${id} is at its max_parallel. Try again later.`,
        holdsAll: true,
      }
    : undefined;

export function defeatOf(attempt: Task, group: Task | undefined): Hold | undefined {
  const winner = group?.taskyard.group?.winner?.id;
  if (!winner || winner === idOf(attempt)) return undefined;
  return {
    labels: [`${winner} was accepted`],
    message: `${winner} has been accepted in place of ${idOf(attempt)}. Discard ${winner} first, to go on with another attempt.`,
  };
}
