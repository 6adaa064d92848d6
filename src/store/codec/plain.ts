import { dataOf, readDocument } from "./document.ts";
import { readPlain, unquotedTime } from "./scalars.ts";

/**
 * A whole record, unknown keys included, as JSON data. Unquoted times are spelt as Python's `isoformat`
 * does, in UTC. A number that JSON cannot hold exactly is given as its text.
 */
export function plainRecord(text: string, zone: "Z" | "+00:00"): Record<string, unknown> {
  function read(source: string): unknown {
    const time = unquotedTime(source);
    if (time) return time.replace(".000000", "") + zone;
    const value = readPlain(source);
    if (typeof value !== "number") return value;
    return (source.includes(".") ? Number.isFinite(value) : Number.isSafeInteger(value)) ? value : source;
  }
  return dataOf(readDocument(text).contents, read) as Record<string, unknown>;
}
