// The record of a group, and how a repeated submit may change it.

import type { Caller } from "../config/caller.ts";
import { Refusal } from "../refusal.ts";
import { revised } from "../run/runs.ts";
import type { Budget } from "../run/usage.ts";
import { moveTo, noted } from "../task/history.ts";
import { idOf, termsOf } from "../task/state.ts";
import { type Submission, taskOf } from "../task/submission.ts";
import { type Task, withAccount } from "../task/task.ts";
import { isStopped } from "./group.ts";
import { PLAN_TASKS_MAX } from "./limits.ts";
import type { Group } from "./schema.ts";
import { reopened, withGroup } from "./settle.ts";

export type Limits = Budget & Pick<Group, "max_parallel">;

/** No token can name its target, and no dispatcher takes up its status, so other programs leave it alone. */
export function groupRecord(
  submission: Submission,
  group: Group,
  { caller, repository, status }: { caller: Caller; repository?: string; status: "approved" | "in-progress" },
  now: number,
): Task {
  const task = taskOf(submission, caller, { repository }, now);
  const addressed = { ...task, target_agent: `${group.kind}:${submission.id}`, requires_approval: false };
  const step = { actor: caller.name, note: group.kind === "plan" ? "A plan" : "A task with attempts" };
  return moveTo(withAccount(addressed, { group }), status, step, now);
}

const LIMITS = ["max_cost_usd", "max_tokens", "max_parallel"] as const;

/** The limits that a repeat raises. One that is left out stays, and the first request is always a repeat. */
export function raisesIn(group: Task, given: Limits): Limits | Refusal {
  const { max_parallel, first_max_parallel } = group.taskyard.group ?? {};
  const current: Limits = { ...termsOf(group), max_parallel };
  const first: Limits = { ...group.taskyard.input, max_parallel: first_max_parallel };
  const raises: Limits = {};
  for (const limit of LIMITS) {
    const value = given[limit];
    if (value === undefined || value === first[limit] || value === current[limit]) continue;
    if (value > (current[limit] ?? Infinity)) raises[limit] = value;
    else {
      const cause = `${idOf(group)} exists with another ${limit} (${current[limit] ?? "no limit"})`;
      return new Refusal(
        "conflict",
        `${cause}, which a repeat can only raise. Leave it out, or cancel ${idOf(group)}.`,
      );
    }
  }
  return raises;
}

export function withRaises(group: Task, raises: Limits, by: string, now: number): Task {
  const { max_parallel, ...budget } = raises;
  const words = Object.entries(raises).map(([limit, value]) => `${limit} to ${value}`);
  if (words.length === 0) return group;
  const raised = revised(max_parallel ? withGroup(group, { max_parallel }) : group, budget);
  return noted(raised, { actor: by, note: `Raised ${words.join(", ")}`, action: "revise" }, now);
}

export const takenMeanwhile = (id: string): Refusal =>
  new Refusal("conflict", `Task ${id} exists, and was submitted as something else. Choose a new id.`);

/** How many of these a plan counts as its tasks. */
export const countedIn = (tasks: Task[]) =>
  tasks.filter(({ taskyard }) => !taskyard.member?.attempt_of).length;

export function sizeProblem(plan: Task, added: Task[]): Refusal | undefined {
  const total = (plan.taskyard.group?.tasks ?? 0) + countedIn(added);
  if (total <= PLAN_TASKS_MAX) return undefined;
  const cause = `${idOf(plan)} would have ${total} tasks, past the limit of ${PLAN_TASKS_MAX}`;
  return new Refusal("limit_exceeded", `${cause}. Submit the further ones as another plan.`);
}

/** Readies a plan that exists for further members. */
export function openedFor(plan: Task, added: Task[], by: string, now: number): Task | Refusal {
  const { busy, cancel, group } = plan.taskyard;
  const problem =
    (busy && "it is being merged. Wait for that") ||
    (group?.saving && "other tasks are being added. Submit again") ||
    ((cancel?.final || plan.queue_location !== "queue") && "it is closed for good. Submit a new plan");
  if (problem) return new Refusal("wrong_state", `Cannot add to plan ${idOf(plan)}: ${problem}.`);
  const note = `${countedIn(added)} more tasks`;
  const open = plan.status === "completed" && !isStopped(plan) ? reopened(plan, note, now) : plan;
  return noted(open, { actor: by, note, action: "add" }, now);
}
