// Who has used a name, and whether they are still there.
import * as z from "zod";
import { parseTime } from "../time.ts";

export const HEARTBEAT_MS = 30_000;
/** How long a teammate counts as present after it was last heard of, where no lock can tell. */
const PRESENCE_MS = 3 * HEARTBEAT_MS;

export const rosterEntrySchema = z.object({
  role: z.string().optional(),
  team: z.string().optional(),
  /** A `taskyard work` loop, or an agent that calls the team tools. */
  via: z.enum(["work", "stdio", "http"]),
  backend: z.string().optional(),
  /** The id of the home in which its process holds a lock. */
  home: z.string().optional(),
  pid: z.number().optional(),
  seen_at: z.string(),
  has_left: z.boolean().optional(),
  /** Why it claims nothing. */
  held: z.string().optional(),
});
export type RosterEntry = z.infer<typeof rosterEntrySchema>;

export const silenceMs = (member: RosterEntry, now: number): number => now - (parseTime(member.seen_at) ?? 0);

export const isHeardOf = (member: RosterEntry, now: number): boolean =>
  !member.has_left && silenceMs(member, now) < PRESENCE_MS;
