// What needs somebody, and what is running.

import type { Caller } from "../../../core/config/caller.ts";
import { uuidOf } from "../../../core/ids.ts";
import { RANK_UNDER_WAY, type Row, rowOf } from "../../../core/index/rows.ts";
import { isPlan } from "../../../core/plan/group.ts";
import { type GroupFacts, overspendingOf, stopOf } from "../../../core/plan/holds.ts";
import type { Placed } from "../../../core/plan/standing.ts";
import { stateOf } from "../../../core/task/state.ts";
import type { Context } from "../../../engine/context.ts";
import { refreshAll } from "../../../engine/find.ts";
import { factsOfGroup } from "../../../engine/gate/group-facts.ts";
import { pausesInForce } from "../../../engine/gate/pauses.ts";
import { survey } from "../../../engine/groups/survey.ts";
import { readableTasks } from "../../../engine/tasks/related.ts";
import type { ListQuery } from "../../../store/store.ts";
import { cardsOf, damageOf } from "./cards.ts";
import { uuidsMatching } from "./catalogue.ts";

const GROUP_ROWS = 8;
const OPEN_GROUP_ROWS = 200;
/** Of each kind: as many as `n` leads through, and as many that have not started as are looked into. */
const LOOKED_AT_MAX = 1000;

interface Group {
  /** A state, or `stranded` or `held`. */
  kind: string;
  total: number;
  rows: Row[];
}

/** A task behind a failed one only waits: it is the failed one that needs somebody. */
async function kindOfUnstarted(
  { store }: Context,
  { task, standing, behind }: Placed,
): Promise<string | undefined> {
  if (standing === "needy" || isPlan(task)) return "approved";
  if (standing === "held") return behind.length === 0 ? standing : undefined;
  if (standing !== "stranded") return undefined;
  for (const id of behind) {
    const cause = await store.get(uuidOf(id)).catch(() => undefined);
    if (!cause || stateOf(cause) !== "failed") return standing;
  }
  return undefined;
}

/** Nobody has asked for its run, and it has to do with no other task. So its record need not be read. */
const waitsOnlyForStart = (row: Row) =>
  row.rank < RANK_UNDER_WAY && row.after.length === 0 && !row.attempt_of && !standsForOthers(row);

/** For most, a row cannot tell whether the task will start by itself, since that depends on others. */
async function unstartedGroups(context: Context, all: Row[]): Promise<Group[]> {
  // Only a controller task has a directory. Others wait for their agent.
  const rows = all.filter(({ cwd }) => cwd !== undefined);
  const tasks = await readableTasks(
    context,
    rows.filter((row) => !waitsOnlyForStart(row)),
  );
  const surveyed = new Map((await survey(context, tasks)).map((placed) => [placed.task.id, placed]));
  const groups: Group[] = ["approved", "stranded", "held"].map((kind) => ({ kind, total: 0, rows: [] }));
  const plans = new Map<string, GroupFacts>();
  function add(kind: string | undefined, row: Row): void {
    const group = groups.find((each) => each.kind === kind);
    if (group) group.total = group.rows.push(row);
  }
  for (const row of rows) {
    if (waitsOnlyForStart(row)) add("approved", row);
    const placed = surveyed.get(row.uuid);
    if (!placed) continue;
    const kind = await kindOfUnstarted(context, placed);
    const id = kind === "held" ? placed.task.taskyard.member?.plan : undefined;
    const plan = id === undefined ? undefined : (plans.get(id) ?? (await factsOfGroup(context, id)));
    if (plan) plans.set(plan.id, plan);
    // A plan that is stopped or out of budget speaks for the tasks that it holds.
    if (!plan?.group || !(stopOf(plan) ?? overspendingOf(plan))) add(kind, row);
  }
  for (const plan of plans.values())
    if (plan.group && !stopOf(plan) && overspendingOf(plan)) add("held", rowOf(plan.group));
  return groups;
}

/** Choosing among attempts is one decision. Only a question, or a run whose end nobody knows, is one of its own. */
function withoutAttempts(groups: Group[]): Group[] {
  const listed = new Set(groups.flatMap(({ rows }) => rows.map(({ id }) => id)));
  return groups.map((group) =>
    ["in-progress", "unknown"].includes(group.kind)
      ? group
      : without(group, ({ attempt_of }) => attempt_of !== undefined && listed.has(attempt_of)),
  );
}

function without({ kind, total, rows: all }: Group, isLeftOut: (row: Row) => boolean): Group {
  const rows = all.filter((row) => !isLeftOut(row));
  return { kind, rows, total: total - (all.length - rows.length) };
}

/** A plan or a task with attempts never runs, whatever its state says. */
const standsForOthers = ({ id, target }: Row) => target === `plan:${id}` || target === `attempts:${id}`;

/** `open` names the group that is shown at length. However old a task is, it is here while it needs somebody. */
export async function inboxOf(
  context: Context,
  caller: Caller,
  { repository, open }: { repository?: string; open?: string } = {},
) {
  await refreshAll(context);
  const among = await uuidsMatching(context, { repository });
  const list = (query: Partial<ListQuery>) =>
    context.store.list({ order: "attention", limit: LOOKED_AT_MAX, among, ...query });
  const withCards = async ({ kind, total, rows }: Group) => ({
    kind,
    total,
    tasks: await cardsOf(context, caller, rows.slice(0, kind === open ? OPEN_GROUP_ROWS : GROUP_ROWS)),
  });

  const all = await list({ limit: 1 });
  const { counts } = await list({ limit: 1, rankBelow: RANK_UNDER_WAY });
  const groups: Group[] = [];
  for (const kind of Object.keys(counts).filter((state) => state !== "approved"))
    groups.push({ kind, ...(await list({ states: [kind], rankBelow: RANK_UNDER_WAY })) });
  groups.sort((a, b) => (a.rows[0]?.rank ?? 0) - (b.rows[0]?.rank ?? 0));
  groups.push(...(await unstartedGroups(context, (await list({ states: ["approved"] })).rows)));
  const needy = withoutAttempts(groups).filter(({ total }) => total > 0);
  const live = await list({ states: ["in-progress"] });
  const rows = live.rows.filter(({ rank }) => rank >= RANK_UNDER_WAY);
  const running = { kind: "running", total: live.total - (counts["in-progress"] ?? 0), rows };
  return {
    total: all.total,
    needy: await Promise.all(needy.map(withCards)),
    /** All that need somebody, in the order shown. */
    order: needy.flatMap((group) =>
      group.rows.map(({ id, runs }) => ({ id, run: runs.length, kind: group.kind })),
    ),
    running: await withCards(without(running, standsForOthers)),
    pauses: [...(await pausesInForce(context))].map(([backend, until]) => ({ backend, until })),
    damaged: damageOf(all),
  };
}
export type Inbox = Awaited<ReturnType<typeof inboxOf>>;
