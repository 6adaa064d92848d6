import { plural } from "../../../../core/figures.ts";

export { count as number, dollars, plural } from "../../../../core/figures.ts";

const UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];
const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });

export function fromNow(ms: number): string {
  const gap = ms - Date.now();
  const [unit, length] = UNITS.find(([, length]) => Math.abs(gap) >= length) ?? [];
  if (unit && length) return relative.format(Math.trunc(gap / length), unit);
  return gap > 5000 ? "in under a minute" : "just now";
}

export function duration(ms: number): string {
  const s = Math.round(ms / 1000);
  if (s < 10) return `${(ms / 1000).toFixed(1)} s`;
  if (s < 60) return `${s} s`;
  const [whole, unit, rest, smaller] =
    s < 3600 ? [s / 60, "min", s % 60, "s"] : [s / 3600, "h", Math.floor(s / 60) % 60, "min"];
  return `${Math.floor(whole)} ${unit}${rest > 0 ? ` ${rest} ${smaller}` : ""}`;
}

export function bytes(size: number): string {
  if (size < 1024) return plural(size, "byte");
  return size < 1024 ** 2 ? `${(size / 1024).toFixed(1)} KB` : `${(size / 1024 ** 2).toFixed(1)} MB`;
}

/** Code and names must read as they are: a hidden character could make them seem to say something else. */
export const visible = (text: string): string =>
  text.replace(
    /(?![\n\t]|\r$)[\p{Cc}\u200b\u202a-\u202e\u2066-\u2069]/gmu,
    (char) => `‹U+${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`,
  );
