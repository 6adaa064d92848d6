// The data of the dependency graph and the timeline. Both are bounded, and say what they leave out.

import { uuidOf } from "../../../core/ids.ts";
import { RANK_UNDER_WAY, type Row, sortKey } from "../../../core/index/rows.ts";
import { LOCATIONS } from "../../../core/task/task.ts";
import { clip } from "../../../core/text.ts";
import type { Context } from "../../../engine/context.ts";

export const NODES_MAX = 100;
/** Layout takes longer with each edge, and a task may have a hundred. */
export const EDGES_MAX = 300;
const RUNS_MAX = 400;

const everyRow = async ({ store }: Context): Promise<Row[]> =>
  (await store.list({ locations: LOCATIONS, order: "attention", limit: Infinity })).rows;

function neighboursOf(rows: Row[]): Map<string, string[]> {
  const neighbours = new Map<string, string[]>();
  const link = (from: string, to: string) => neighbours.get(from)?.push(to) ?? neighbours.set(from, [to]);
  for (const { uuid, after } of rows) {
    for (const other of after) {
      link(uuid, other);
      link(other, uuid);
    }
  }
  return neighbours;
}

/** Tasks joined by dependencies: those around one task, or else first those that need somebody. */
export async function graphOf(context: Context, around?: string) {
  const rows = await everyRow(context);
  const neighbours = neighboursOf(rows);
  const seeds = around
    ? [uuidOf(around)]
    : rows.filter((row) => row.location === "queue").map((row) => row.uuid);
  const reached = new Set<string>();
  for (const seed of seeds) {
    if (reached.has(seed) || !neighbours.has(seed)) continue;
    const family = new Set([seed]);
    for (const uuid of family) for (const other of neighbours.get(uuid) ?? []) family.add(other);
    for (const uuid of family) reached.add(uuid);
  }
  const shown = new Set([...reached].slice(0, NODES_MAX));
  // In an order that no change of state alters, or the boxes would jump.
  const nodes = rows
    .filter(({ uuid }) => shown.has(uuid))
    .sort((a, b) => (sortKey(a, "newest") < sortKey(b, "newest") ? 1 : -1));
  const accepted = new Set(rows.filter(({ state }) => state === "accepted").map(({ uuid }) => uuid));
  function phaseOf({ state, after, rank }: Row): string {
    if (state !== "approved") return clip(state, 64);
    if (!after.every((uuid) => accepted.has(uuid))) return "blocked";
    return rank < RANK_UNDER_WAY ? "ready" : "queued";
  }
  const known = new Set(nodes.map(({ uuid }) => uuid));
  const edges = nodes.flatMap(({ uuid, after }) =>
    after.filter((from) => known.has(from)).map((from) => ({ from, to: uuid })),
  );
  return {
    nodes: nodes.map((row) => ({ uuid: row.uuid, id: row.id, state: phaseOf(row), summary: row.summary })),
    edges: edges.slice(0, EDGES_MAX),
    total: { nodes: reached.size, edges: edges.length },
  };
}
export type Graph = Awaited<ReturnType<typeof graphOf>>;

/** The runs that were under way in the last `hours`, each in the lane of its teammate or else its backend. */
export async function timelineOf(context: Context, hours: number) {
  const now = await context.store.now();
  const since = now - hours * 3_600_000;
  const runs = (await everyRow(context))
    .flatMap(({ id, runs }) =>
      runs.map(({ worker, backend, outcome, started, ended }, index) => ({
        id,
        run: index + 1,
        lane: worker ?? backend ?? "",
        isTeammate: worker !== undefined,
        state: outcome ?? "in-progress",
        started,
        ended: ended ?? (outcome ? started : now),
      })),
    )
    .filter(({ lane, ended }) => lane && ended >= since)
    .sort((a, b) => b.ended - a.ended);
  return { since, now, runs: runs.slice(0, RUNS_MAX), total: runs.length };
}
export type Timeline = Awaited<ReturnType<typeof timelineOf>>;
