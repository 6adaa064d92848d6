// The names that have been used, and who is there now.

import { ANYBODY } from "../core/config/agent-names.ts";
import { DEFAULT_LEAD } from "../core/config/caller.ts";
import { NAME } from "../core/names.ts";
import { isHeardOf, type RosterEntry, rosterEntrySchema } from "../core/team/presence.ts";
import { iso } from "../core/time.ts";
import { isLocked } from "../platform/lock.ts";
import type { Context } from "./context.ts";
import { lockPath } from "./home/home.ts";

const KIND = "teammates";

/** Held by the teammate's process, so that its death shows at once on this machine. */
export const lifeLockPath = ({ home }: Context, name: string, via: RosterEntry["via"]): string =>
  lockPath(home, `${via}-${name}`);

/** A damaged entry reads as none, and the teammate's next heartbeat replaces it. */
export async function teammateNamed({ store }: Context, name: string): Promise<RosterEntry | undefined> {
  if (!NAME.test(name)) return undefined;
  return rosterEntrySchema.safeParse(await store.documents.get(KIND, name).catch(() => undefined)).data;
}

export async function allTeammates({ store }: Context): Promise<Map<string, RosterEntry>> {
  const members = new Map<string, RosterEntry>();
  for (const [name, document] of await store.documents.list(KIND)) {
    const member = rosterEntrySchema.safeParse(document).data;
    if (member) members.set(name, member);
  }
  return members;
}

export async function noteTeammate({ store }: Context, name: string, member: Omit<RosterEntry, "seen_at">) {
  await store.documents.put(KIND, name, { ...member, seen_at: iso(await store.now()) });
}

export async function isPresent(context: Context, name: string, member?: RosterEntry): Promise<boolean> {
  if (!member) return false;
  if (member.home === context.homeId) return isLocked(lifeLockPath(context, name, member.via));
  return isHeardOf(member, await context.store.now());
}

/** For the reply to whoever addresses a task to that name or role. A message goes to no role. */
export async function unknownAddresseeNotice(
  context: Context,
  name: string,
  { roles = true } = {},
): Promise<string | undefined> {
  if (name === ANYBODY || name === DEFAULT_LEAD || (await teammateNamed(context, name))) return undefined;
  const everybody = [...Object.entries(context.config().agents), ...(await allTeammates(context))];
  if (everybody.some(([other, { role }]) => name === other || (roles && name === role))) return undefined;
  return `Nobody of the name ${name} is known. It is kept until such a teammate claims it; \`taskyard team\` shows who there is.`;
}
