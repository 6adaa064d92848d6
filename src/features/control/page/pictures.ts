// The data of the dependency graph and the timeline. Both are bounded, and say what they leave out.

import { blocksDependents } from "../../../core/gate/gate.ts";
import { uuidOf } from "../../../core/ids.ts";
import { type Row, sortKey } from "../../../core/index/rows.ts";
import { dependencyIds, idOf } from "../../../core/task/state.ts";
import { LOCATIONS, type Task } from "../../../core/task/task.ts";
import { clip } from "../../../core/text.ts";
import type { Context } from "../../../engine/context.ts";
import { asDependency, readableTasks } from "../../../engine/tasks/related.ts";
import { phaseOf } from "./phase.ts";

const NODES_MAX = 100;
/** Layout takes longer with each edge, and a task may have a hundred. */
const EDGES_MAX = 300;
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

/** The first of these tasks, with the dependencies among them. `total` counts those that are left out too. */
export async function graphFrom(
  { store }: Context,
  tasks: Task[],
  total: number,
  phase: (task: Task) => string | Promise<string>,
) {
  const shown = tasks.slice(0, NODES_MAX);
  const uuids = new Set(shown.map(({ id }) => id));
  const edges = shown.flatMap((task) =>
    dependencyIds(task).flatMap((from) => (uuids.has(from) ? { from, to: task.id } : [])),
  );
  const nodes = [];
  for (const task of shown) {
    nodes.push({
      uuid: task.id,
      id: idOf(task),
      state: clip(await phase(task), 64),
      summary: clip(task.summary, 200),
      blocks: blocksDependents(await asDependency(task, (id) => store.get(uuidOf(id)))),
    });
  }
  return { nodes, edges: edges.slice(0, EDGES_MAX), total: { nodes: total, edges: edges.length } };
}
export type Graph = Awaited<ReturnType<typeof graphFrom>>;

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
  const inOrder = rows
    .filter(({ uuid }) => shown.has(uuid))
    .sort((a, b) => (sortKey(a, "newest") < sortKey(b, "newest") ? 1 : -1));
  return graphFrom(context, await readableTasks(context, inOrder), reached.size, (task) =>
    phaseOf(context, task),
  );
}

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
