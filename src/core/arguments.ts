// Tool arguments: the schema that clients are shown, and the loose ways in which they fill it in.

import * as z from "zod";
import { isObject } from "./data.ts";
import type { Refusal } from "./refusal.ts";
import { validate } from "./validate.ts";

export interface JsonSchema {
  type?: string;
  description?: string;
  enum?: unknown[];
  default?: unknown;
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
}

/** Keeps what a model needs and every client accepts: no `$schema`, no unions, no bounds. */
function plain({
  type,
  description,
  enum: values,
  default: fallback,
  items,
  properties,
  required,
}: JsonSchema): JsonSchema {
  return {
    type,
    description,
    enum: values,
    default: typeof fallback === "object" ? undefined : fallback,
    items: items && plain(items),
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([key, value]) => [key, plain(value)])),
    required,
  };
}

const schemas = new WeakMap<z.ZodType, JsonSchema>();

export function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  const json = schemas.get(schema) ?? plain(z.toJSONSchema(schema, { io: "input" }) as JsonSchema);
  schemas.set(schema, json);
  return json;
}

function fromJsonText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Clients send `null`, `""` or `"null"` for an absent argument, and JSON text for other types. */
function tighten(value: unknown, schema: JsonSchema): unknown {
  const typed = typeof value === "string" && schema.type !== "string" ? fromJsonText(value) : value;
  const { properties, required } = schema;
  if (!properties || !isObject(typed)) return typed;
  const entries = Object.entries(typed).flatMap(([key, item]) => {
    const declared = Object.hasOwn(properties, key) ? properties[key] : undefined;
    if (!declared) return [[key, item]];
    const isAbsent = item === null || (!required?.includes(key) && (item === "" || item === "null"));
    return isAbsent ? [] : [[key, tighten(item, declared)]];
  });
  return Object.fromEntries(entries);
}

export const parseArguments = <T>(schema: z.ZodType<T>, given: unknown, tool: string): T | Refusal =>
  validate(schema, tighten(given ?? {}, jsonSchemaOf(schema)), tool);

/** The arguments that are there, untested and without defaults. */
export function givenIn(schema: z.ZodType, given: unknown): Record<string, unknown> {
  const tight = tighten(given, jsonSchemaOf(schema));
  return Object.fromEntries(
    Object.entries(isObject(tight) ? tight : {}).filter(([, value]) => value !== undefined),
  );
}
