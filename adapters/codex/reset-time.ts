const RESET = /try again at (?:(\w{3,9} \d+)(?:st|nd|rd|th)?,? (\d{4}),? )?(\d+:\d\d)\s?([AP]M)/i;
const MINUTE_MS = 60_000;

/** Reads "Try again at 9:08 PM" or "… at Dec 27th, 2026 9:08 PM", which Codex prints in local time. */
export function resetTime(message: string, now: Date): Date | undefined {
  const [, day, year, clock, half] = RESET.exec(message) ?? [];
  if (!clock) return undefined;
  const date = day ? `${day} ${year}` : now.toDateString();
  // The seconds are cut off, so only the next minute is sure to be past the reset.
  const reset = new Date(Date.parse(`${date} ${clock} ${half}`) + MINUTE_MS);
  return reset > now ? reset : undefined;
}
