// A notice between its saving and its delivery.
import type { Task } from "../task/task.ts";
import type { Channel } from "./config.ts";
import { pauseMetBy } from "./events.ts";
import type { Notice } from "./notice.ts";

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 3_600_000;
const PATIENCE_MS = 24 * 3_600_000;

/** The write that caused a notice, known by the history that it left. */
export interface Cause {
  uuid: string;
  entries: number;
  lastEntryAt: string | null;
  /** For `paused`, which several tasks can cause and only one announces. */
  pause?: { backend: string; until: string };
}

export interface Failure {
  error: string;
  tries: number;
  /** Absent once it has been given up. */
  next_at?: number;
}

export interface SavedNotice {
  notice: Notice;
  saved_at: number;
  /** Removed once the write is known to have happened, and the notice to be no repeat. */
  cause?: Cause;
  channels: Partial<Record<Channel, "delivered" | Failure>>;
}

export function savedNotice(notice: Notice, task: Task, now: number): SavedNotice {
  const cause = {
    uuid: task.id,
    entries: task.history.length,
    lastEntryAt: task.history.at(-1)?.timestamp ?? null,
    pause: notice.event === "paused" ? pauseMetBy(task) : undefined,
  };
  return { notice, saved_at: now, cause, channels: {} };
}

export const hasHappened = ({ entries, lastEntryAt }: Cause, task: Task | undefined): boolean =>
  task !== undefined && (task.history[entries - 1]?.timestamp ?? null) === lastEntryAt;

/** A history only grows, so a write that has not happened never will once another has its place. */
export const isOvertaken = ({ entries }: Cause, task: Task | undefined): boolean =>
  task !== undefined && task.history.length >= entries;

/** When the channel is next to be tried. Undefined: never again. */
export function dueAt({ channels }: SavedNotice, channel: Channel): number | undefined {
  const state = channels[channel];
  return state === "delivered" ? undefined : state ? state.next_at : 0;
}

export function failureAfter(saved: SavedNotice, channel: Channel, error: string, now: number): Failure {
  const earlier = saved.channels[channel];
  const tries = typeof earlier === "object" ? earlier.tries : 0;
  const pause = Math.min(FIRST_PAUSE_MS * 2 ** tries, LONGEST_PAUSE_MS);
  return { error, tries: tries + 1, next_at: now - saved.saved_at < PATIENCE_MS ? now + pause : undefined };
}
