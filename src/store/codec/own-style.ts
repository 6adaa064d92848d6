// The one style in which Taskyard writes a record: block collections, and one value a line.
// Reading it back takes a fraction of the time of a YAML parser, which then need not even be loaded.
import { Refusal } from "../../core/refusal.ts";
import { type Path, readPlain, writeScalar, writeText } from "./scalars.ts";

/** PyYAML runs out of stack a few hundred levels down. */
export const DEPTH_MAX = 100;
/** YAML allows a longer key only after a question mark. */
const KEY_CHARS_MAX = 1000;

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

const KEY = /^([\w-]+|"[^"\\]*(?:\\.[^"\\]*)*"):(?: |$)/;

const readValue = (source: string): unknown =>
  /^["[{]/.test(source) ? JSON.parse(source) : readPlain(source);

/**
 * A guess, which may be wrong or throw for text in any other style.
 * It holds only if writing it gives the same text again.
 */
export function guessOwnStyle(text: string): unknown {
  const lines = text.split("\n");
  let at = 0;
  /** `column` is where the value starts on the current line. */
  function readFrom(column: number): unknown {
    const rest = () => lines[at]?.slice(column) ?? "";
    const continues = () => lines[at]?.search(/[^ ]/) === column;
    if (rest().startsWith("- ")) {
      const items = [readFrom(column + 2)];
      while (continues() && rest().startsWith("- ")) items.push(readFrom(column + 2));
      return items;
    }
    const entries: [string, unknown][] = [];
    for (let key = KEY.exec(rest()); key?.[1]; key = continues() ? KEY.exec(rest()) : null) {
      const source = rest().slice(key[0].length);
      at++;
      const value = source ? readValue(source) : readFrom(continues() ? column : column + 2);
      entries.push([key[1].startsWith('"') ? JSON.parse(key[1]) : key[1], value]);
    }
    return entries.length > 0 ? Object.fromEntries(entries) : readValue(lines[at++]?.slice(column) ?? "");
  }
  return readFrom(0);
}
