// A record as the rules see it. Other programs write these files too, so a missing or odd key reads as
// its default. The store writes back only what a rule changed, and so keeps everything else.

import * as z from "zod";
import { UUID } from "../names.ts";
import { Refusal } from "../refusal.ts";
import { iso } from "../time.ts";
import { type Account, accountSchema, FORMAT } from "./account.ts";

export const OPEN_STATUSES = [
  "submitted",
  "pending-approval",
  "approved",
  "in-progress",
  "parked",
  "routing-failed",
] as const;
export const TERMINAL_STATUSES = ["completed", "failed", "cancelled"] as const;
export const STATUSES = [...OPEN_STATUSES, ...TERMINAL_STATUSES] as const;
export type Status = (typeof STATUSES)[number];

export const isOpen = (status: string): boolean => OPEN_STATUSES.some((open) => open === status);
export const isTerminal = (status: string): boolean => TERMINAL_STATUSES.some((end) => end === status);

/** In order of precedence. */
export const LOCATIONS = ["queue", "archive", "dead-letters"] as const;
export type Location = (typeof LOCATIONS)[number];

const text = z.string().catch("");
const maybeText = z.string().optional().catch(undefined);
const nullableText = z.string().nullable().catch(null);
// People quote numbers and flags, and capitalise words; a misread `requires_approval` would skip the gate.
const flag = z.union([z.boolean(), z.stringbool()]);
const number = z.union([z.number(), z.string().regex(/^\d+$/).transform(Number)]);
const keyword = z.string().trim().toLowerCase();
const maybeFlag = flag.optional().catch(undefined);
const maybeNumber = number.optional().catch(undefined);

/** An object whose keys all have defaults, and which itself may be missing or of another type. */
function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const object = z.object(shape);
  return object.catch(() => object.parse({}));
}

const entrySchema = section({
  timestamp: nullableText,
  status: text,
  actor: text,
  note: text,
  action: maybeText,
  run: maybeNumber,
  override: maybeFlag,
  repaired_from: maybeText,
  on_behalf_of: maybeText,
  channel: maybeText,
  requeued_from: maybeText,
  cleared_failed_reason: z.unknown().optional(),
});
export type Entry = z.infer<typeof entrySchema>;

const recordSchema = z.object({
  id: z.string("is missing").regex(UUID, "is not a UUID").toLowerCase(),
  created: nullableText,
  source_agent: text,
  target_agent: text,
  task_type: text,
  risk_level: keyword.catch("low"),
  requires_approval: flag.catch(false),
  workflow_mode: keyword.catch("semi-auto"),
  status: text,
  summary: text,
  ttl_days: number.catch(30),
  payload: section({
    description: text,
    context_refs: z.array(text).catch([]),
    priority: keyword.catch("normal"),
    originating_task_id: maybeText,
    amendments: z
      .array(section({ timestamp: nullableText, actor: text, reason: text, text, channel: maybeText }))
      .optional()
      .catch(undefined),
  }),
  result: section({ output: nullableText, completed_by: nullableText, completed_at: nullableText }),
  history: z.array(entrySchema).catch([]),
  retry_policy: section({
    next_retry_at: nullableText,
    retry_count: number.catch(0),
    max_retries: maybeNumber,
    last_failure_reason: maybeText,
  }),
  parked_from: maybeText,
  failed_reason: z
    .object({ timestamp: nullableText, reason: text, retry_count: number.catch(0) })
    .optional()
    .catch(undefined),
  submitted_by: maybeText,
  bypass_approval: maybeFlag,
  build_name: maybeText,
  audit_round: maybeNumber,
  taskyard: accountSchema.default(() => ({ format: FORMAT as typeof FORMAT, runs: [] })),
});

/** `queue_location` is never written: a change of it moves the record. */
export type Task = z.infer<typeof recordSchema> & { queue_location: Location };

/** zod compiles a schema at its first use, which pays only after some hundred records. Most processes read a few. */
const UNCOMPILED_READS = 200;
let reads = 0;

/** Reads the plain data of a record. Times stay text, in whatever spelling they have. */
export function taskFrom(data: unknown, location: Location): Task | Refusal {
  const parsed = recordSchema.safeParse(data, { jitless: ++reads <= UNCOMPILED_READS });
  if (parsed.success) return { ...parsed.data, queue_location: location };
  const [issue] = parsed.error.issues;
  const cause = issue?.path.length ? `${issue.path.join(".")}: ${issue.message}` : "it is not a mapping";
  return new Refusal("store_unavailable", cause);
}

type Essentials = Pick<Task, "id" | "source_agent" | "target_agent" | "task_type" | "summary" | "payload">;

/** A new `submitted` record, with its keys in written order. */
export function newTask(fields: Essentials & Partial<Task>, now: number): Task {
  const { id, source_agent, target_agent, task_type, summary, payload, ...rest } = fields;
  return {
    id,
    created: iso(now),
    source_agent,
    target_agent,
    task_type,
    risk_level: "low",
    requires_approval: false,
    workflow_mode: "semi-auto",
    status: "submitted",
    summary,
    ttl_days: 30,
    payload,
    result: { output: null, completed_by: null, completed_at: null },
    history: [{ timestamp: iso(now), status: "submitted", actor: source_agent, note: "Queued" }],
    retry_policy: { next_retry_at: null, retry_count: 0 },
    taskyard: { format: FORMAT, runs: [] },
    queue_location: "queue",
    ...rest,
  };
}

/** A key set to `undefined` is removed from the record. */
export const withAccount = (task: Task, changes: Partial<Account>): Task => ({
  ...task,
  taskyard: { ...task.taskyard, ...changes },
});
