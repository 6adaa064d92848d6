const TIME =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:(?:t|\s+)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d*))?)?\s*(?:z|utc|([-+])(\d\d?):?(\d\d)?)?)?$/i;
/** As `iso` writes it. */
const ISO = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

const known = (ms: number): number | undefined => (Number.isNaN(ms) ? undefined : ms);

/** Milliseconds for any spelling of a time that YAML or ISO 8601 allows. No offset means UTC. */
export function parseTime(text: string | null | undefined): number | undefined {
  if (text && ISO.test(text)) return known(Date.parse(text));
  const match = TIME.exec(text?.trim() ?? "");
  if (!match) return undefined;
  const [, year, month, day, hour, minute, second, fraction = "", sign, offsetHours, offsetMinutes] = match;
  const two = (digits = "0") => digits.padStart(2, "0");
  const zone = sign ? `${sign}${two(offsetHours)}:${two(offsetMinutes)}` : "Z";
  const clock = `${two(hour)}:${two(minute)}:${two(second)}.${fraction.padEnd(3, "0").slice(0, 3)}`;
  return known(Date.parse(`${year}-${two(month)}-${two(day)}T${clock}${zone}`));
}

export const iso = (ms: number): string => new Date(ms).toISOString();

export const DAY_MS = 86_400_000;
