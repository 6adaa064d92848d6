// The one style in which Taskyard writes a record: block collections, and one value a line.
import { Refusal } from "../../core/refusal.ts";
import { type Path, writeScalar, writeText } from "./scalars.ts";

/** PyYAML runs out of stack a few hundred levels down. */
export const DEPTH_MAX = 100;
/** About 70,000 lines. The parser needs over a gigabyte for 4 MB of nothing but tokens. */
export const TOKENS_MAX = 400_000;
/** YAML allows a longer key only after a question mark. */
export const KEY_CHARS_MAX = 1000;

export const mayHaveTooManyTokens = (text: string): boolean => text.length >= TOKENS_MAX / 2;

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A mapping's keys that have a value. */
export const entriesOf = (mapping: object): [string, unknown][] =>
  Object.entries(mapping).filter(([, value]) => value !== undefined);

/** What follows a key's colon or an item's dash, whose own line starts with `indent`. */
function writeValue(value: unknown, path: Path, indent: string): string {
  if (typeof value !== "object" || value === null) return ` ${writeScalar(value, path)}\n`;
  const isItem = typeof path.at(-1) === "number";
  const inner = Array.isArray(value) && !isItem ? indent : `${indent}  `;
  const block = writeBlock(value, path, inner);
  if (!block) return Array.isArray(value) ? " []\n" : " {}\n";
  return isItem ? ` ${block.slice(inner.length)}` : `\n${block}`;
}

function writeBlock(collection: object, path: Path, indent: string): string {
  if (path.length >= DEPTH_MAX) {
    const where = path.slice(0, 3).join(".");
    throw new Refusal("limit_exceeded", `${where} is nested over ${DEPTH_MAX} levels deep. Flatten it.`);
  }
  if (Array.isArray(collection)) {
    return collection.map((item, i) => `${indent}-${writeValue(item, [...path, i], indent)}`).join("");
  }
  const lines = entriesOf(collection).map(([key, value]) => {
    const name = writeText(key);
    const head = name.length > KEY_CHARS_MAX ? `? ${name}\n${indent}` : name;
    return `${indent}${head}:${writeValue(value, [...path, key], indent)}`;
  });
  return lines.join("");
}

export const writeOwnStyle = (record: object): string => writeBlock(record, [], "");
