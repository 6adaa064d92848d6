// The keys of a `taskyard.yml`, and of `defaults:` in config.yml.
import * as z from "zod";
import { askedFields, fileOnlyFields, list, word } from "../task/input.ts";
import { globProblem } from "../verdict/scope.ts";

export const PROJECT_FILE = "taskyard.yml";

const globAfter = (prefix: RegExp) =>
  word.superRefine((text, context) => {
    const problem = globProblem(text.replace(prefix, ""));
    if (problem) context.addIssue({ code: "custom", message: `is a malformed glob: ${problem}` });
  });
const glob = globAfter(/^/);

export const fileTermFields = {
  backend: askedFields.backend,
  model: askedFields.model,
  isolation: askedFields.isolation,
  base: askedFields.base,
  setup: askedFields.setup,
  checks: askedFields.checks,
  materials: askedFields.materials,
  retries: askedFields.retries,
  accept: askedFields.accept,
  workflow_mode: askedFields.workflow_mode,
  timeout_s: askedFields.timeout_s,
  max_cost_usd: askedFields.max_cost_usd,
  max_tokens: askedFields.max_tokens,
  land: askedFields.land,
  fallback: askedFields.fallback,
  idle_timeout_s: askedFields.idle_timeout_s,
  fail_first: askedFields.fail_first,
  waive: askedFields.waive,
  reviewer: askedFields.reviewer,
  sandbox: askedFields.sandbox,
  allow: list(glob).optional().describe("Globs that the work may change"),
  forbid: list(glob).optional().describe("Globs that the work must not change"),
  ...fileOnlyFields,
  tests: list(globAfter(/^!/))
    .optional()
    .describe("Further globs of files that judge the work; one with ! takes away"),
  reports: list(glob).optional().describe("The JUnit XML files that the checks write"),
};

export const fileTermsSchema = z.strictObject(fileTermFields);
export type FileTerms = z.infer<typeof fileTermsSchema>;

export const keyAsMeant = (typed: string): string => typed.trim().toLowerCase().replaceAll("-", "_");

const asText = (value: unknown) => (["number", "boolean"].includes(typeof value) ? String(value) : value);

function valueAsMeant(value: unknown, type: z.core.$ZodType): unknown {
  if (type instanceof z.ZodArray) {
    const items = [value].flat().filter((item) => item !== null);
    return items.map((item) => valueAsMeant(item, type.element));
  }
  if (type instanceof z.ZodString) return asText(value);
  if (typeof value !== "string") return value;
  if (type instanceof z.ZodBoolean) return z.stringbool().safeParse(value).data ?? value;
  if (type instanceof z.ZodNumber) return /^\d*\.?\d+$/.test(value) ? Number(value) : value;
  return value.toLowerCase();
}

/** People capitalise keys, quote numbers, give one item for a list, and leave a key with nothing after it. */
export function termsAsMeant(typed: unknown): unknown {
  if (typeof (typed ?? {}) !== "object" || Array.isArray(typed)) return typed;
  const fields = new Map<string, z.ZodOptional>(Object.entries(fileTermFields));
  const entries = Object.entries(typed ?? {}).flatMap(([typedKey, value]) => {
    const key = keyAsMeant(typedKey);
    const field = fields.get(key);
    if (!field) return [[key, value]];
    return value === null ? [] : [[key, valueAsMeant(value, field.unwrap())]];
  });
  return Object.fromEntries(entries);
}
