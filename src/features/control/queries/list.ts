import type { Caller } from "../../../core/config/caller.ts";
import { sortKey } from "../../../core/index/rows.ts";
import { badCursor, fitting } from "../../../core/paging.ts";
import { must } from "../../../core/refusal.ts";
import type { QueryRequest } from "../../../core/task/requests.ts";
import { parseStates } from "../../../core/task/states.ts";
import { rowView } from "../../../core/task/view.ts";
import { clip } from "../../../core/text.ts";
import type { Context } from "../../../engine/context.ts";
import { refreshAll } from "../../../engine/find.ts";
import { here } from "../../../engine/project/here.ts";
import { viewsOf } from "../../../engine/replies/views.ts";
import { realDirectory } from "../../../platform/paths.ts";
import { listMembers } from "../groups/queries.ts";

export const ROWS_DEFAULT = 20;
const DAMAGED_SHOWN_MAX = 10;

export async function listTasks(
  context: Context,
  caller: Caller,
  request: Omit<QueryRequest, "action"> & { here?: boolean },
) {
  const { store } = context;
  const { state, backend, cwd, limit = ROWS_DEFAULT, cursor } = request;
  const states = state === undefined ? undefined : must(parseStates(state));
  if (cursor !== undefined && !/^t\d{16}[\da-f-]{36}$/.test(cursor)) throw badCursor();
  await refreshAll(context);
  const place = { ...(request.here && here(context)), ...(cwd && { under: realDirectory(cwd) }) };
  const filter = { states, backend, ...place, unexpiredAt: await store.now() };
  const query = {
    ...filter,
    order: "attention",
    after: cursor?.slice(1),
    limit: limit + 1,
  } as const;
  const listing = await (request.plan ? listMembers(context, request.plan, query) : store.list(query));

  const found = [];
  for (const row of listing.rows.slice(0, limit)) {
    // A file that has been damaged since it was indexed hides no other.
    const task = await store.get(row.uuid).catch(() => undefined);
    if (task) found.push({ row, task });
  }
  const views = await viewsOf(
    context,
    caller,
    found.map(({ task }) => task),
  );
  const damaged = listing.damaged
    .slice(0, DAMAGED_SHOWN_MAX)
    .map(({ file, error }) => ({ file, error: clip(error, 160) }));
  const rest = {
    counts: listing.counts,
    damaged: damaged.length > 0 ? damaged : undefined,
    more_damaged: listing.damaged.length - damaged.length || undefined,
  };
  const tasks = fitting(
    views.map((view) => rowView(view, process.cwd())),
    rest,
  );
  const last =
    tasks.length < found.length
      ? found[tasks.length - 1]?.row
      : listing.rows.length > limit && listing.rows[limit - 1];
  return { tasks, ...rest, next_cursor: last ? `t${sortKey(last, "attention")}` : undefined };
}
