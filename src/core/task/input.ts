import * as z from "zod";
import {
  JSON_DEPTH_MAX,
  LIST_ITEM_BYTES_MAX,
  LIST_ITEMS_MAX,
  NOTE_BYTES_MAX,
  OPTIONS_BYTES_MAX,
  PROMPT_BYTES_MAX,
  RUNS_MAX,
  TIMEOUT_S_MAX,
} from "../limits.ts";
import { NAME, NAME_RULE } from "../names.ts";
import { jsonBytes } from "../text.ts";
import { DOUBT_KINDS } from "../verdict/doubt-kinds.ts";

/** Marks a failed test as one of the stated limits, which have their own refusal code. */
export const limit = (what: string) => ({ error: `is past the limit of ${what}`, params: { limit: true } });

export const text = (bytesMax: number) =>
  z.string().refine((value) => Buffer.byteLength(value) <= bytesMax, limit(`${bytesMax / 1024} KB`));

export const list = <T extends z.ZodType>(item: T) =>
  z.array(item).refine((items) => items.length <= LIST_ITEMS_MAX, limit(`${LIST_ITEMS_MAX} entries`));

export const atMost = (number: z.ZodNumber, max: number) =>
  number.refine((value) => value <= max, limit(String(max)));

const isShallow = (value: unknown, levels: number): boolean =>
  typeof value !== "object" ||
  value === null ||
  (levels > 0 && Object.values(value).every((inner) => isShallow(inner, levels - 1)));

/** Free-form JSON that a record will hold. Its depth is tested first, since writers of JSON and YAML recurse. */
export const boundedJson = <T extends z.ZodType>(schema: T, bytesMax: number) =>
  schema
    .refine((value) => isShallow(value, JSON_DEPTH_MAX), {
      ...limit(`${JSON_DEPTH_MAX} levels`),
      abort: true,
    })
    .refine((value) => jsonBytes(value ?? null) <= bytesMax, limit(`${bytesMax / 1024} KB`));

const notBlank = (value: string) => value.trim() !== "";

export const name = z.string().regex(NAME, `must be ${NAME_RULE}`);
export const prompt = text(PROMPT_BYTES_MAX).refine(notBlank, "must not be blank");
/** A path, glob, command or model: it reaches the operating system, which ends a string at NUL. */
export const word = text(LIST_ITEM_BYTES_MAX)
  .refine(notBlank, "must not be blank")
  .refine((value) => !value.includes("\0"), "must not contain a NUL character");

export const branchName = word.refine(
  (branch) => !/^-|[\s~^:?*[\\]|\.\./.test(branch),
  "must be the name of a branch",
);

export const RISKS = ["low", "medium", "high"] as const;
export const PRIORITIES = ["normal", "high", "urgent"] as const;

const revisable = {
  backend: name,
  model: word,
  timeout_s: atMost(z.number().positive(), TIMEOUT_S_MAX),
  idle_timeout_s: atMost(z.number().positive(), TIMEOUT_S_MAX),
  max_cost_usd: z.number().positive(),
  max_tokens: z.number().int().positive(),
  allow: list(word),
  forbid: list(word),
  artifacts: list(word),
  checks: list(word),
  setup: list(word),
};

/** New values for part of the input, which hold from one run on. */
export const revisionSchema = z.strictObject(revisable).partial();
export type Revision = z.infer<typeof revisionSchema>;

/** The input as a caller gives it. A term that can come from a file has no default here. */
export const askedFields = {
  backend: revisable.backend.optional().describe("A name from agent_backends"),
  model: revisable.model.optional(),
  options: boundedJson(z.record(z.string(), z.unknown()), OPTIONS_BYTES_MAX)
    .default({})
    .describe("Passed to the adapter"),
  target_agent: name.optional().describe("Instead of backend: a teammate, a role or 'any' claims it"),
  cwd: word.describe("An existing directory; default: the server's"),
  repo: word
    .refine((url) => !/^-|^[a-z0-9+.-]+::/i.test(url), "must be the URL of a git repository")
    .refine(
      (url) => !/^(https?:\/\/[^/]*|\w+:\/\/[^/]*:[^/]*)@/i.test(url),
      "must hold no credentials, since it is recorded; use a git credential helper",
    )
    .optional()
    .describe("Instead of cwd: a git URL to clone; needs base"),
  runs_on: list(name).default([]).describe("Labels that its runner must have"),
  depends_on: list(name).default([]).describe("Ids that must be accepted first"),
  workflow_mode: z.enum(["semi-auto", "auto"]).optional().describe("auto: start whenever ready"),
  priority: z.enum(PRIORITIES).default("normal"),
  risk_level: z.enum(RISKS).default("low"),
  requires_approval: z.boolean().default(false).describe("Wait for the operator's approval"),
  timeout_s: revisable.timeout_s.optional().describe("For each run, and again for its checks"),
  max_cost_usd: revisable.max_cost_usd.optional().describe("For all runs together"),
  max_tokens: revisable.max_tokens.optional().describe("For all runs together"),
  materials: list(word).optional().describe("Paths for the worker to read"),
  allow: revisable.allow.optional().describe("Globs it may change; empty: anything"),
  forbid: revisable.forbid.optional().describe("Globs it must not change"),
  artifacts: revisable.artifacts.default([]).describe("Paths under cwd that must exist, not empty"),
  checks: revisable.checks.optional().describe("Shell commands that must exit 0"),
  retries: atMost(z.number().int().nonnegative(), RUNS_MAX - 1)
    .optional()
    .describe("Times that a failure goes back to the same session"),
  accept: z.enum(["manual", "checks"]).optional().describe("checks: passing evidence accepts it"),
  isolation: z.enum(["none", "worktree"]).optional().describe("worktree: its own git branch"),
  base: branchName.optional().describe("Branch that the worktree starts from and merges into"),
  setup: revisable.setup.optional().describe("Shell commands that prepare a new worktree"),
  land: z.boolean().optional().describe("Merge it once accepted"),
  sandbox: z.boolean().optional(),
  fallback: list(name).optional().describe("Backends that take over at a limit"),
  idle_timeout_s: revisable.idle_timeout_s.optional(),
  reviewer: name.optional().describe("A backend, or 'other'"),
  hidden_checks: list(word).optional().describe("Checks that the worker never sees"),
  fail_first: z.boolean().optional().describe("A check must fail on the old code"),
  waive: list(z.enum(DOUBT_KINDS)).optional().describe("Doubts to let pass"),
  project: z.boolean().optional().describe("false: ignore taskyard.yml"),
};

/**
 * What only a `taskyard.yml` or `defaults:` can give, so that no caller can loosen it. In a task, these paths and
 * globs are relative to the repository's root, or to `cwd` where there is no repository.
 */
export const fileOnlyFields = {
  instructions: text(NOTE_BYTES_MAX).optional().describe("Text for every brief"),
  copy: list(word).optional().describe("Ignored files of your checkout that each new checkout gets"),
  setup_inputs: list(word)
    .optional()
    .describe("While these files are the same, the result of setup is reused"),
  hooks: z.boolean().optional().describe("false skips git's hooks"),
  tests: list(word).optional(),
  reports: list(word).optional(),
  cross_check: z.boolean().optional().describe("false: do not run the old tests on the new code"),
  on_doubt: z.enum(["hold", "fail"]).optional().describe("fail: a doubt fails the evidence"),
  review_rounds: atMost(z.number().int().nonnegative(), RUNS_MAX - 1)
    .optional()
    .describe("How often a reviewer may send the work back"),
};

/** What was asked, less the prompt, which the record holds as its description. */
export const inputFields = {
  ...askedFields,
  workflow_mode: askedFields.workflow_mode.default("semi-auto"),
  timeout_s: askedFields.timeout_s.default(3600),
  materials: askedFields.materials.default([]),
  allow: askedFields.allow.default([]),
  forbid: askedFields.forbid.default([]),
  checks: askedFields.checks.default([]),
  retries: askedFields.retries.default(0),
  accept: askedFields.accept.default("manual"),
  isolation: askedFields.isolation.default("none"),
  setup: askedFields.setup.default([]),
};

export const inputSchema = z.object({ ...inputFields, ...fileOnlyFields });
export type Input = z.infer<typeof inputSchema>;

export const askedSchema = z.object(askedFields);
export type Asked = z.infer<typeof askedSchema>;
