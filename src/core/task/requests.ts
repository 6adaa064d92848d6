// The arguments of the controller's tools. The CLI's flags and the tools' schemas both come from here.

import * as z from "zod";
import { NOTE_BYTES_MAX, PAGE_ROWS_MAX, WAIT_S_MAX } from "../limits.ts";
import { ATTEMPTS_MAX, ATTEMPTS_MIN, PLAN_TASKS_MAX } from "../plan/limits.ts";
import { invalid, type Refusal } from "../refusal.ts";
import { ACTIONS, type Action } from "./action-names.ts";
import {
  askedFields,
  atMost,
  branchName,
  limit,
  list,
  name,
  prompt,
  revisionSchema,
  text,
  word,
} from "./input.ts";

export const waitSeconds = atMost(z.number().nonnegative(), WAIT_S_MAX);
export const note = text(NOTE_BYTES_MAX);
export const requestId = z.string().min(1).max(200);
const runNumber = z.number().int().nonnegative();

const until = z.enum(["idle"]).optional().describe("For a plan: wait until nothing goes on");

export const backendsSchema = z.strictObject({});

export const submitSchema = z.strictObject({
  id: name.describe("Your name for the task: up to 64 of A-Za-z0-9._-"),
  prompt: prompt.describe("The goal"),
  ...askedFields,
  cwd: word.optional().describe("An existing directory; default: the server's"),
  tasks: z
    .array(z.record(z.string(), z.unknown()))
    .refine((tasks) => tasks.length <= PLAN_TASKS_MAX, limit(`${PLAN_TASKS_MAX} tasks`))
    .optional()
    .describe("Makes a plan. Each: id, prompt, depends_on or any argument; the others here are defaults"),
  plan: name.optional().describe("A plan to join"),
  branch: branchName.optional().describe("A plan's"),
  max_parallel: z.number().int().positive().optional().describe("A plan's"),
  attempts: z
    .array(name)
    .min(ATTEMPTS_MIN, `must name at least ${ATTEMPTS_MIN} backends`)
    .refine((names) => names.length <= ATTEMPTS_MAX, limit(`${ATTEMPTS_MAX} attempts`))
    .optional()
    .describe("Instead of backend: several compete"),
  until,
  start: z.boolean().default(true).describe("Start now if it is ready"),
  wait_s: waitSeconds.default(0).describe("Then wait, as agent_query does"),
});
export type SubmitRequest = z.infer<typeof submitSchema>;

/** The arguments of a submit that say what one task is to do, and how. */
export function fieldsOf(request: SubmitRequest) {
  const { id, prompt, start, wait_s, tasks, plan, branch, max_parallel, attempts, until, ...fields } =
    request;
  return fields;
}

export const querySchema = z.strictObject({
  action: z.enum(["list", "get", "result", "events", "diff", "wait"]),
  id: name.optional().describe("For all but list"),
  ids: list(name).optional().describe("wait: for any of these"),
  run: runNumber.optional().describe("result, events: default the latest. diff: that run alone"),
  since_run: runNumber.optional().describe("diff"),
  path: word.optional().describe("diff"),
  stat: z.boolean().optional().describe("diff: line counts only"),
  state: z.string().optional().describe("list: comma-separated states"),
  backend: name.optional().describe("list"),
  plan: name.optional().describe("list"),
  cwd: word.optional().describe("list: that directory and below"),
  limit: atMost(z.number().int().positive(), PAGE_ROWS_MAX).optional().describe("list, events"),
  cursor: z.string().max(400).optional().describe("The last reply's next_cursor"),
  wait_s: waitSeconds.optional().describe("wait: default 50"),
  until,
});
export type QueryRequest = z.infer<typeof querySchema>;

export const controlSchema = z.strictObject({
  action: z.enum(ACTIONS),
  id: name,
  expected_run: runNumber.describe("The task's run as you last saw it; 0 before the first"),
  request_id: requestId.optional().describe("continue, steer: required; a repeat with it starts nothing"),
  prompt: prompt.optional().describe("steer; continue: default the failed evidence"),
  backend: name.optional().describe("review: default the task's reviewer"),
  fresh_session: z.boolean().optional().describe("continue: give up the native session"),
  revise: revisionSchema.optional().describe("continue: new values from this run on"),
  outcome: z
    .enum(["completed", "failed", "cancelled"])
    .optional()
    .describe("reconcile: settle as this; needs a note"),
  override: z
    .boolean()
    .optional()
    .describe("accept, merge (need a note), start, continue: pass over failed or changed files"),
  expected_evidence: z.string().min(1).max(200).optional().describe("accept: evidence.digest"),
  message: note.optional().describe("merge: for the commit"),
  note: note.optional(),
  wait_s: waitSeconds.optional().describe("Then wait; default 50 for verify, merge, review"),
});
export type ControlRequest = z.infer<typeof controlSchema>;

/** The arguments that only some actions take. */
export const CONTROL_ARGUMENTS = {
  request_id: ACTIONS,
  prompt: ["continue", "steer"],
  backend: ["review"],
  fresh_session: ["continue"],
  revise: ["continue"],
  outcome: ["reconcile"],
  expected_evidence: ["accept"],
  message: ["merge"],
  override: ["accept", "start", "continue", "merge"],
} satisfies Partial<Record<keyof ControlRequest, readonly Action[]>>;

/** An argument that would be dropped is refused: the caller expects it to have an effect. */
export function controlProblem(request: ControlRequest): Refusal | undefined {
  const { action, request_id, outcome, override, note } = request;
  for (const [key, actions] of Object.entries<readonly Action[]>(CONTROL_ARGUMENTS)) {
    const value = request[key as keyof ControlRequest];
    const isGiven = typeof value === "object" ? Object.keys(value).length > 0 : Boolean(value);
    if (isGiven && !actions.includes(action))
      return invalid(`${key} belongs to ${actions.join(", ")}, not to ${action}. Leave it out.`);
  }
  if ((action === "continue" || action === "steer") && !request_id) {
    return invalid(
      `${action} needs a request_id of your choosing, so that a repeated call starts nothing twice.`,
    );
  }
  if (action === "steer" && !request.prompt)
    return invalid("steer needs a prompt: what the agent is to be told.");
  const needsNote = outcome !== undefined || ((action === "accept" || action === "merge") && override);
  if (needsNote && !note?.trim())
    return invalid(`${action} with ${outcome ? "an outcome" : "override"} needs a note that says why.`);
  return undefined;
}
