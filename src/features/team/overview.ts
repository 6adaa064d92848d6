// Who is working on what, idle or gone.

import { collect } from "../../core/collect.ts";
import { tags } from "../../core/index/marks.ts";
import { idOf, openRun, runNumber, stateOf } from "../../core/task/state.ts";
import type { RosterEntry } from "../../core/team/presence.ts";
import { clip } from "../../core/text.ts";
import type { Context } from "../../engine/context.ts";
import { refreshAll } from "../../engine/find.ts";
import { allTeammates, isPresent } from "../../engine/roster.ts";

const CLAIMS_SHOWN_MAX = 20;

async function teammateView(context: Context, name: string, member: RosterEntry) {
  const { store } = context;
  const { role, team, via, backend, seen_at } = member;
  const claims = await collect(store.marked(tags.claims(name)), CLAIMS_SHOWN_MAX);
  const isBusy = claims.some(openRun);
  // Over HTTP a lease is the only sign of life of an agent deep in its work.
  const isThere = (via === "http" && isBusy) || (await isPresent(context, name, member));
  return {
    name,
    role,
    team,
    via,
    backend,
    state: !isThere ? "gone" : isBusy ? "working" : "idle",
    held: isThere ? member.held : undefined,
    pid: isThere && member.home === context.homeId ? member.pid : undefined,
    seen_at,
    claims: claims.map((task) => ({
      id: idOf(task),
      state: stateOf(task),
      run: runNumber(task),
      summary: clip(task.summary, 120),
    })),
    inbox: (await store.marks(tags.board(name))).length,
  };
}
export type TeammateView = Awaited<ReturnType<typeof teammateView>>;

export async function teamOverview(context: Context): Promise<{ teammates: TeammateView[] }> {
  await refreshAll(context);
  const members = [...(await allTeammates(context))].sort(([a], [b]) => a.localeCompare(b));
  const teammates = [];
  for (const [name, member] of members) teammates.push(await teammateView(context, name, member));
  return { teammates };
}
