// What makes a queue task valid, and when a new one is the reply to its parent.

import * as z from "zod";
import { UUID } from "../names.ts";
import { Refusal } from "../refusal.ts";
import { targetOfBackend } from "../run/runs.ts";
import { moveTo } from "../task/history.ts";
import { PRIORITIES, RISKS } from "../task/input.ts";
import { newTask, type Task } from "../task/task.ts";
import { validate } from "../validate.ts";
import { AUDIT_TYPES, MODES, type SubmitTaskRequest, TASK_TYPES } from "./requests.ts";

const filled = z.string().regex(/\S/, "must not be empty");

const valuesSchema = z
  .object({
    target_agent: filled.refine(
      (target) => !target.startsWith(targetOfBackend("")),
      "must name an agent; work for a backend goes through agent_submit",
    ),
    task_type: z.enum(TASK_TYPES),
    summary: filled,
    risk_level: z.enum(RISKS),
    priority: z.enum(PRIORITIES),
    context_refs: z.array(z.string().regex(/^\/./s, "must be an absolute path, such as /srv/notes.md")),
    ttl_days: z.number().min(1),
    workflow_mode: z.enum(MODES),
    originating_task_id: z.string().regex(UUID, "must be a full UUID").optional(),
    build_name: z
      .string()
      .regex(/^[\w-]{1,128}$/, "must be 1 to 128 of A-Z a-z 0-9 _ -")
      .optional(),
    audit_round: z.number().min(1).max(20, "must be at most 20").optional(),
  })
  .refine(({ audit_round, task_type }) => audit_round === undefined || AUDIT_TYPES.includes(task_type), {
    path: ["audit_round"],
    error: `is only for the task types ${AUDIT_TYPES.join(", ")}`,
  });

export function submissionProblem(request: SubmitTaskRequest): Refusal | undefined {
  const checked = validate(valuesSchema, request, "submit_task");
  return checked instanceof Refusal ? checked : undefined;
}

/** Anything else that names a parent is work passed on. */
const isReply = (task: Task, parent: Task): boolean =>
  parent.target_agent === task.source_agent && parent.source_agent === task.target_agent;

export function queueTaskOf(
  request: SubmitTaskRequest & { id: string; source_agent: string },
  parent: Task | undefined,
  now: number,
): Task {
  const { description, context_refs, priority, originating_task_id, ...fields } = request;
  const task = newTask(
    { ...fields, payload: { description, context_refs, priority, originating_task_id } },
    now,
  );
  const isSameBuild = parent?.build_name && parent.build_name === task.build_name && isReply(task, parent);
  return isSameBuild ? { ...task, audit_round: task.audit_round ?? parent.audit_round } : task;
}

export const completesItself = (task: Task, queue: { notify_completes: boolean }): boolean =>
  queue.notify_completes && task.task_type === "notify" && task.status === "submitted";

/** A notification is all said once it is written, so nobody approves, claims or launches it. */
export function completeNotification(task: Task, actor: string, now: number): Task {
  const completed = moveTo(task, "completed", { actor, note: "A notification needs no work" }, now);
  const result = { ...completed.result, output: task.payload.description, completed_by: `${actor} (notify)` };
  return { ...completed, requires_approval: false, result };
}

export const closesParent = (task: Task, parent: Task): boolean =>
  parent.queue_location === "queue" &&
  isReply(task, parent) &&
  ["approved", "in-progress"].includes(parent.status);

/** Clients match the part before the dash. */
export const autoCloseNote = ({ id, summary }: Task): string =>
  `auto-closed: return task ${id} submitted — ${summary}`;
