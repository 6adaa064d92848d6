// Single values, read and written as PyYAML (YAML 1.1) does. No option set of the `yaml` package agrees with it.
import { iso, parseTime } from "../../core/time.ts";

export type Path = readonly (string | number)[];

// Most values are one of these two, which are tried first.
const LONG_WORD = /^[a-z].{5}/i;
const SMALL_INTEGER = /^(0|[1-9]\d{0,8})$/;

const NULL = /^(~|null|Null|NULL|)$/;
const TRUE = /^(yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INTEGER = /^[-+]?(0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(:[0-5]?\d){0,99})$/;
const FLOAT = /^(([-+]?\d[\d_]*\.|\.\d)[\d_]*([eE][-+]\d+)?|[-+]?\d[\d_]*(:[0-5]?\d){1,99}\.[\d_]*)$/;
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const TIMESTAMP = /^\d{4}-\d\d?-\d\d?([Tt]| +)\d\d?:\d\d:\d\d(\.\d*)?( *(Z|[-+]\d\d?(:\d\d)?))?$/;

/** As we and Python write a time in UTC. It leaves out February 29, so that every match is a real date. */
const USUAL_TIME =
  /^[1-9]\d{3}-(?!02-(?:29|3)|(?:0[469]|11)-31)(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}(?:Z|\d{3}(?:Z|\+00:00))$/;

/** The value of an unquoted scalar. A time becomes ISO 8601 in UTC; a date alone stays text. */
export function readPlain(source: string): string | number | boolean | null {
  if (LONG_WORD.test(source)) return source;
  if (SMALL_INTEGER.test(source)) return Number(source);
  const time = unquotedTime(source);
  if (time) return `${time.endsWith("000") ? time.slice(0, -3) : time}Z`;
  if (NULL.test(source)) return null;
  if (TRUE.test(source)) return true;
  if (FALSE.test(source)) return false;
  if (INTEGER.test(source)) return readNumber(source.replace(/^([-+]?)0(?=[0-7_])/, "$10o0"));
  if (FLOAT.test(source)) return readNumber(source);
  if (NOT_FINITE.test(source)) return Number(source.replace(/\.inf/i, "Infinity"));
  return source;
}

/** Colons separate digits of base 60. */
function readNumber(source: string): number {
  const digits = source.replace(/[-+]?/, "").replaceAll("_", "").split(":");
  const size = digits.reduce((sum, digit) => sum * 60 + Number(digit), 0);
  return source.startsWith("-") ? -size : size;
}

/** `YYYY-MM-DDTHH:MM:SS.ffffff` in UTC, for any spelling of a time that Python can hold. */
function utcTime(text: string): string | undefined {
  if (USUAL_TIME.test(text))
    return `${text.slice(0, 10)}T${text[23] === "Z" ? `${text.slice(11, 23)}000` : text.slice(11, 26)}`;
  const ms = parseTime(text);
  if (ms === undefined || !/^(?!0000)\d{4}-/.test(iso(ms))) return undefined;
  const microseconds = /[.,]\d{3}(\d{1,3})/.exec(text)?.[1] ?? "";
  return iso(ms).replace("Z", microseconds.padEnd(3, "0"));
}

/** The UTC time, to the microsecond and with no zone, if PyYAML reads that scalar as one. */
export const unquotedTime = (source: string): string | undefined =>
  TIMESTAMP.test(source) ? utcTime(source) : undefined;

/** PyYAML refuses these raw, or takes them for line breaks. */
export const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

export const quote = (text: string): string =>
  JSON.stringify(text).replace(UNPRINTABLE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

const WORD = /^([a-z][\w-]*|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})$/i;
const NOT_TEXT_SOMEWHERE = /^(y|n|yes|no|on|off|true|false|null|e-?\d+)$/i;

/** Only what every YAML reader takes for text goes unquoted. */
export const writeText = (text: string): string =>
  WORD.test(text) && !NOT_TEXT_SOMEWHERE.test(text) ? text : quote(text);

function writeNumber(value: number): string {
  if (Number.isFinite(value)) return String(value).replace(/^(-?\d+)e/, "$1.0e");
  return String(value).replace("Infinity", ".inf").replace("NaN", ".nan");
}

/** The Python server sorts and expires by these, and only if they are unquoted. */
const SERVER_TIME =
  /^(created|(history\.\d+|payload\.amendments\.\d+|failed_reason)\.timestamp|result\.completed_at)$/;
const SERVER_TIME_KEYS = new Set<unknown>(["created", "timestamp", "completed_at"]);

export function writeScalar(value: unknown, path: Path): string {
  if (typeof value === "number") return writeNumber(value);
  if (typeof value !== "string") return String(value ?? null);
  const time = SERVER_TIME_KEYS.has(path.at(-1)) && SERVER_TIME.test(path.join(".")) && utcTime(value);
  return time ? `${time.replace("T", " ")}+00:00` : writeText(value);
}
