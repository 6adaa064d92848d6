// Our own part of a record, under the key `taskyard`. Other programs keep it and never read it.

import * as z from "zod";
import { answerSchema, questionSchema, steerSchema } from "../live/record.ts";
import { groupSchema, memberSchema } from "../plan/schema.ts";
import { projectSchema } from "../project/sources.ts";
import { reviewerSchema, reviewShape } from "../review/record.ts";
import type { Reason } from "../run/reasons.ts";
import { DOUBT_KINDS } from "../verdict/doubt-kinds.ts";
import { inputSchema, revisionSchema } from "./input.ts";

export const FORMAT = 1;
/** Readers of format 1 know nothing of `requires`, so a record that has it must be unreadable to them. */
export const FORMAT_WITH_REQUIRES = 2;

/** What a record can require, besides a term of its input. `features.ts` says when. */
const NAMED_FEATURES = ["landing", "cross_check", "steering", "review", "plans"] as const;
export type NamedFeature = (typeof NAMED_FEATURES)[number];

const feature = z
  .string()
  .refine((name) => name in inputSchema.shape || NAMED_FEATURES.some((known) => known === name), {
    error: ({ input }) => `the task needs ${String(input)}, which this version lacks; upgrade Taskyard`,
  });

export const usageSchema = z.object({
  input_tokens: z.number().nonnegative().optional(),
  output_tokens: z.number().nonnegative().optional(),
  cost_usd: z.number().nonnegative().optional(),
});
export type Usage = z.infer<typeof usageSchema>;

export const OUTCOMES = ["completed", "failed", "cancelled", "unknown"] as const;
export type Outcome = (typeof OUTCOMES)[number];

const cause = z.enum([
  "start",
  "continue",
  "retry",
  "resume",
  "fallback",
  "verify",
  "launch",
  "steer",
  "attach",
  "review",
  "merge",
]);

/** Who supervises: the id of a home, and the token that marks the processes. */
const supervision = z.object({ home: z.string(), token: z.string() });
export type Supervision = z.infer<typeof supervision>;

const doubts = z.array(
  z.object({ kind: z.enum(DOUBT_KINDS), text: z.string(), waived: z.literal(true).optional() }),
);

/** What the record keeps of the evidence. */
const gistSchema = z.object({
  passed: z.boolean(),
  problems: z.array(z.string()),
  /** Names this evidence and the content that it is about. */
  digest: z.string().optional(),
  checked: z.boolean().optional(),
  doubts: doubts.optional(),
});
export type Gist = z.infer<typeof gistSchema>;

/** The run is for a new commit message, after a merge refused the last. */
const rewords = z.boolean().optional();

const runSchema = z.object({
  n: z.number(),
  /** `adapter` and `launch` are supervised; an agent does a `claim` itself; `verify` has no worker; `attach` is a person's. */
  kind: z.enum(["adapter", "launch", "claim", "verify", "attach"]),
  cause,
  rewords,
  /** The agent that did the work, and so may not accept it. */
  worker: z.string().optional(),
  backend: z.string().optional(),
  model: z.string().optional(),
  revise: revisionSchema.optional(),
  supervision: supervision.optional(),
  runner: z.string().optional(),
  lease: z.object({ until: z.string(), length_s: z.number() }).optional(),
  started_at: z.string(),
  ended_at: z.string().optional(),
  /** Absent while the run is open. Only `unknown` is ever replaced. */
  outcome: z.enum(OUTCOMES).optional(),
  reason: z.custom<Reason>((value) => typeof value === "string").optional(),
  /** One line on a failure: its cause and the next step. */
  detail: z.string().optional(),
  retry_at: z.string().optional(),
  /** The usage limit is one that no wait ends. */
  out_of_credit: z.boolean().optional(),
  /** When its latest long silence began. */
  quiet_since: z.string().optional(),
  /** Set when the run was ended by anything but its supervisor or its owner's report. */
  closed_by: z.string().optional(),
  /** How it really ended, where that was learnt after it had been reconciled. */
  late_outcome: z.string().optional(),
  session_id: z.string().optional(),
  usage: usageSchema.optional(),
  /** A digest of the files that its evidence is about. Absent where there are none. */
  content: z.string().optional(),
  /** The steers that reached its agent. */
  steered: z.array(z.string()).optional(),
  question: questionSchema.optional(),
  /** The operator's latest. */
  answer: answerSchema.optional(),
  /** How many items the worker left unfinished; they are in the run's result. */
  unfinished: z.number().optional(),
  evidence: gistSchema.optional(),
  commit: z.string().optional(),
  /** The commit that holds this run's work on the base. */
  landed: z.string().optional(),
});
export type Run = z.infer<typeof runSchema>;

/** A run that has been asked for and has not begun. */
const pendingSchema = z.object({
  cause,
  rewords,
  by: z.string(),
  /** Absent when the run takes the task's own prompt. */
  prompt: z.string().optional(),
  revise: revisionSchema.optional(),
  /** The caller gave up the native session. */
  fresh: z.boolean().optional(),
  /** Its backend has just failed, and which one goes on has yet to be chosen. */
  undecided: z.boolean().optional(),
  /** A fallback has taken it over. */
  moved: z.boolean().optional(),
  /** The teammate that a claimed task goes back to, while that teammate is present. */
  prefer: z.string().optional(),
});
export type Pending = z.infer<typeof pendingSchema>;

const verdictSchema = z.object({
  kind: z.enum(["accepted", "discarded"]),
  run: z.number(),
  by: z.string(),
  at: z.string(),
  /** The verdict's place in the history; a later change of status ends its force. */
  entry: z.number(),
  override: z.boolean().optional(),
  /** The files that an override accepted otherwise than the evidence had them. */
  differed: z.array(z.string()).optional(),
  /** The doubts that stood when the work was accepted. */
  doubts: doubts.optional(),
  artifacts: z.array(z.object({ path: z.string(), size: z.number(), sha256: z.string() })).optional(),
  commit: z.string().optional(),
});
export type Verdict = z.infer<typeof verdictSchema>;

/** One supervisor merges several tasks, in a folder of the first one's. `mark` is that of its processes. */
const batch = z.object({ leader: z.string(), folder: z.string(), mark: z.string() });

/** Supervised work on a task that is no run. `prepare` readies the workspace for a claim. */
const choreAction = z.enum(["prepare", "verify", "merge", "review"]);

const choreSchema = z.object({
  action: choreAction,
  n: z.number(),
  by: z.string(),
  reviewer: reviewerSchema.optional(),
  /** The first verify of reported work, or a landing that nobody asked for. Either may send the work back. */
  automatic: z.boolean().optional(),
  cancelled: z.boolean().optional(),
  supervision: supervision.optional(),
  /** For a merge's commit, in place of the worker's. */
  message: z.string().optional(),
  /** A merge that runs no check. */
  override: z.boolean().optional(),
  batch: batch.optional(),
  /** Present once a merge has gone back to the queue: how often its supervisor was killed. */
  interruptions: z.number().optional(),
});
export type Chore = z.infer<typeof choreSchema>;

const choreEndSchema = z.object({
  action: choreAction,
  n: z.number(),
  at: z.string(),
  /** The id of the home that did it. */
  home: z.string().optional(),
  ok: z.boolean(),
  code: z.enum(["evidence_failed", "merge_conflict", "blocked"]).optional(),
  error: z.string().optional(),
  /** What a failed merge is due to. `checkout` stands for the user's files, and `contact` for a lost machine. */
  fault: z.enum(["work", "message", "dependency", "base", "checkout", "contact", "cancelled"]).optional(),
  /** The one that must land first. */
  dependency: z.string().optional(),
  notices: z.array(z.string()).optional(),
  /** Files in which a `prepare` left conflict markers, or a merge met a conflict. */
  conflicts: z.array(z.string()).optional(),
});
export type ChoreEnd = z.infer<typeof choreEndSchema>;

const reviewSchema = z.object({ ...reviewShape, usage: usageSchema.optional() });
export type Review = z.infer<typeof reviewSchema>;

const sessionSchema = z.object({ id: z.string(), state: z.unknown().optional() });
export type Session = z.infer<typeof sessionSchema>;

export const accountSchema = z.object({
  format: z.literal(
    [FORMAT, FORMAT_WITH_REQUIRES],
    "is a newer format than this version reads; upgrade Taskyard",
  ),
  requires: z.array(feature).optional(),
  /** The id that the caller chose. */
  name: z.string().optional(),
  /** Only tasks made by `agent_submit` have one. It never changes. */
  input: inputSchema.optional(),
  revised: revisionSchema.optional(),
  /** Where the terms that the caller did not give came from. */
  project: projectSchema.optional(),
  /** How many workers lie between this task and a lead. */
  depth: z.number().optional(),
  /** The root of the git repository that held `cwd` at submit. */
  repository: z.string().optional(),
  worktree: z
    .object({
      path: z.string(),
      branch: z.string(),
      base: z.string(),
      merged: z.boolean().optional(),
      /** Where `gc` put the accepted artifacts that no commit holds. */
      kept_artifacts: z.string().optional(),
    })
    .optional(),
  runs: z.array(runSchema),
  pending: pendingSchema.optional(),
  steers: z.array(steerSchema).optional(),
  /** The prompt of a pending run that was cancelled. */
  unsent: z.string().optional(),
  /** Why the first run does not begin, so that the task now needs somebody. */
  held: z.string().optional(),
  /** Every `request_id` that was taken, with a digest of what it asked. */
  requests: z.array(z.object({ id: z.string(), digest: z.string() })).optional(),
  /** The native session that the next run resumes. */
  session: sessionSchema.optional(),
  owner: z.string().optional(),
  /** Stands from a cancel until somebody asks for a new run. `final`: nobody may. */
  cancel: z
    .object({
      by: z.string(),
      final: z.boolean().optional(),
      /** It came with its plan's, and stopped this: "run", or a chore's action. */
      with_plan: z.string().optional(),
    })
    .optional(),
  /** The record stands for other tasks, and never runs. */
  group: groupSchema.optional(),
  member: memberSchema.optional(),
  verdicts: z.array(verdictSchema).optional(),
  reviews: z.array(reviewSchema).optional(),
  busy: choreSchema.optional(),
  last_chore: choreEndSchema.optional(),
  /** A merge whose machine went out of contact, until that machine has said what became of it. */
  lost_merge: batch.optional(),
  message: z.object({ kind: z.enum(["message", "shutdown"]) }).optional(),
});
export type Account = z.infer<typeof accountSchema>;
