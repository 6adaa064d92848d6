// `matches` of core/index/rows.ts, in SQL. The usual listings read neither every task nor every expired one: counts
// come from the tallies, and a page from the head of each state's part of an index.
import { tags } from "../../core/index/marks.ts";
import type { RowFilter } from "../../core/index/rows.ts";
import type { Listing, ListQuery } from "../store.ts";
import { NOW } from "./clock.ts";
import type { Statement } from "./connection.ts";
import type { Database } from "./database.ts";
import { KIND } from "./tables.ts";
import { fromColumn, toColumn, toKeyColumn } from "./text.ts";

/** A listing that had to step over more tallies or newly expired tasks than this tidies up. */
const UNTIDY = 100;

/** Whoever holds this lock is the only one who writes the tallies of writer 0. It waits for nobody. */
const FOLD_TALLIES = `
  WITH folded AS (
    DELETE FROM tallies WHERE (writer, ${KIND}) IN (
      SELECT writer, ${KIND} FROM tallies
      WHERE (SELECT pg_try_advisory_xact_lock(hashtextextended('taskyard tallies', 0)))
      FOR UPDATE SKIP LOCKED) AND writer <> 0
    RETURNING *)
  INSERT INTO tallies AS t SELECT 0, ${KIND}, sum(n) FROM folded GROUP BY ${KIND}
  ON CONFLICT (writer, ${KIND}) DO UPDATE SET n = t.n + excluded.n`;

const NOTE_LAPSED = `
  UPDATE tasks SET lapsed = true WHERE uuid = ANY (ARRAY(
    SELECT uuid FROM tasks WHERE NOT lapsed AND expires <= (SELECT ${NOW}) LIMIT 1000 FOR UPDATE SKIP LOCKED))`;

const AFTER = tags.after("");
const IS_NEEDED = `EXISTS (SELECT FROM marks WHERE tag = '${AFTER}' || tasks.uuid OFFSET 0)`;
const NEEDED = `SELECT DISTINCT substr(tag, ${AFTER.length + 1})::uuid FROM marks WHERE tag BETWEEN '${AFTER}' AND '${AFTER}~'`;

type Bind = (value: unknown) => string;
const all = (conditions: unknown[]): string => conditions.filter(Boolean).join(" AND ") || "true";

/** The conditions that the tallies can answer too. */
const byKind = ({ locations = ["queue"], statuses, rankBelow }: RowFilter, bind: Bind): string =>
  all([
    `location = ANY (${bind(locations)})`,
    statuses && `status = ANY (${bind(statuses.map(toKeyColumn))})`,
    rankBelow !== undefined && `rank < ${bind(rankBelow)}::float8`,
  ]);

function byDetail(
  { backend, under, repository, source, target, type, text, among }: RowFilter,
  bind: Bind,
): string {
  const bound = (value: string) => bind(toColumn(value));
  const isUnder = (path: string) =>
    `(cwd = ${bound(path)} OR starts_with(cwd, ${bound(path.replace(/\/?$/, "/"))}))`;
  // As text, since PostgreSQL's JSON refuses a summary that holds a NUL.
  const rowHas = (json: string) => `strpos(row_json, ${bind(`"repository":${json}`)}) > 0`;
  return all([
    ...Object.entries({ backend, source, target, type }).map(
      ([column, value]) => value && `${column} = ${bound(value)}`,
    ),
    under && isUnder(under),
    among && `uuid = ANY (${bind([...among])}::uuid[])`,
    repository && `(${rowHas(JSON.stringify(repository))} OR (${isUnder(repository)} AND NOT ${rowHas("")}))`,
    text && `strpos(search, ${bound(text.toLowerCase())}) > 0`,
  ]);
}

function selecting(query: ListQuery): Statement {
  const values: unknown[] = [];
  const bind: Bind = (value) => `$${values.push(value)}`;
  const { states, order, after = "", limit, unexpiredAt } = query;
  const [kind, detail] = [byKind(query, bind), byDetail(query, bind)];
  const isTallied = detail === "true";
  const hides = unexpiredAt !== undefined;
  const at = `${bind(unexpiredAt)}::float8`;
  const isHidden = `(expires <= ${at} AND NOT ${IS_NEEDED})`;
  const isWanted = states ? `state = ANY (${bind(states.map(toKeyColumn))})` : "true";
  const isPast = `${order} > ${bind(toColumn(after))}`;
  const first = `ORDER BY ${order} LIMIT ${bind(Number.isFinite(limit) ? limit : null)}`;
  const inPart = `(location, state, lapsed) = (part.location, part.state, part.lapsed)
    AND ${kind} AND ${detail} AND ${isHidden} IS NOT TRUE`;
  const counted = isTallied
    ? `SELECT state, n FROM parts UNION ALL SELECT state, -1 FROM overdue WHERE NOT is_needed AND ${kind}`
    : `SELECT state, (SELECT count(*) FROM tasks WHERE ${inPart}) AS n FROM parts part`;
  const text = `
    WITH parts AS (
      SELECT location, state, lapsed, sum(n) AS n FROM tallies WHERE ${all([kind, hides && "NOT lapsed"])}
      GROUP BY location, state, lapsed HAVING sum(n) > 0
    ), overdue AS (
      SELECT ${KIND}, ${IS_NEEDED} AS is_needed FROM tasks WHERE NOT lapsed AND expires <= ${at}
    ), revived AS (
      SELECT shown.* FROM (
        SELECT uuid FROM tasks WHERE lapsed AND expires > ${at}
        UNION (${NEEDED} AND ${hides} AND (SELECT sum(n) FROM tallies WHERE lapsed) > 0)
      ) exempt (wanted), LATERAL (SELECT * FROM tasks WHERE uuid = wanted OFFSET 0) shown
      WHERE lapsed AND ${kind} AND ${detail}
    ), page AS (
      SELECT head.* FROM parts part,
        LATERAL (SELECT ${order}, row_json FROM tasks WHERE ${inPart} AND ${isPast} ${first}) head
      WHERE ${isWanted}
      UNION ALL SELECT ${order}, row_json FROM revived WHERE ${isWanted} AND ${isPast}
      ${first}
    ), counts AS (
      SELECT state, sum(n) AS n FROM (${counted} UNION ALL SELECT state, 1 FROM revived) counted GROUP BY state
    )
    SELECT
      (SELECT '[' || string_agg(row_json, ',' ORDER BY ${order}) || ']' FROM page) AS rows,
      (SELECT json_object_agg(state, n) FROM counts WHERE n > 0) AS counts,
      (SELECT sum(n)::int FROM counts WHERE ${isWanted}) AS total,
      (SELECT count(*) > ${UNTIDY} FROM overdue) AS has_overdue,
      (SELECT count(*) > ${UNTIDY} FROM tallies WHERE writer <> 0) AS has_tallies`;
  return { text, values, isSlow: !isTallied };
}

interface Answer {
  rows: string | null;
  counts: Record<string, number> | null;
  total: number | null;
  has_overdue: boolean;
  has_tallies: boolean;
}

export async function list(database: Database, query: ListQuery): Promise<Listing> {
  const [answer] = await database.read<Answer>(selecting(query));
  // A listing needs no more than the right to read, and a later one makes up for this.
  const tidy = (text: string) => database.write({ text }).catch(() => {});
  if (answer?.has_overdue && !database.isInTransaction) await tidy(NOTE_LAPSED);
  if (answer?.has_tallies && !database.isInTransaction) await tidy(FOLD_TALLIES);
  return {
    rows: JSON.parse(answer?.rows ?? "[]"),
    total: answer?.total ?? 0,
    counts: Object.fromEntries(
      Object.entries(answer?.counts ?? {}).map(([state, n]) => [fromColumn(state), n]),
    ),
    damaged: [],
  };
}
