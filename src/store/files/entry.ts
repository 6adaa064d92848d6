// What the index keeps of one task file.
import type { Row, RowHead } from "../../core/index/rows.ts";
import type { Place } from "./folder.ts";
import type { Stamp } from "./stamp.ts";

export interface Entry extends Place {
  stamp: Stamp | undefined;
  problem?: string;
}

export interface Listed extends Entry {
  row: RowHead;
  /** As JSON, since most rows are only counted. */
  runs: string;
  whole: Row | undefined;
}

export const isListed = (entry: Entry): entry is Listed => "row" in entry;

/** The fields in which nearly every row differs from the next. */
export type OwnFields = Pick<RowHead, "uuid" | "id" | "summary" | "created" | "expires">;
export type CommonFields = Omit<RowHead, keyof OwnFields>;

/** Field by field, so that all rows have one shape: a listing then passes over them several times as fast. */
export function listed(
  name: string,
  stamp: Entry["stamp"],
  own: OwnFields,
  common: CommonFields,
  runs: string,
): Listed {
  const row = {
    uuid: own.uuid,
    id: own.id,
    location: common.location,
    state: common.state,
    status: common.status,
    rank: common.rank,
    created: own.created,
    expires: own.expires,
    summary: own.summary,
    source: common.source,
    target: common.target,
    type: common.type,
    backend: common.backend,
    cwd: common.cwd,
    repository: common.repository,
    after: common.after,
    attempt_of: common.attempt_of,
  } satisfies Record<keyof RowHead, unknown>;
  return { location: row.location, name, stamp, row, runs, whole: undefined };
}

export function entryOf(name: string, stamp: Entry["stamp"], row: Row): Listed {
  // A copy, because a slice of a string keeps the whole file's text in memory.
  const head: RowHead = JSON.parse(JSON.stringify({ ...row, runs: undefined }));
  return listed(name, stamp, head, head, JSON.stringify(row.runs));
}

export function wholeRowOf(entry: Listed): Row {
  entry.whole ??= { ...entry.row, runs: JSON.parse(entry.runs) };
  return entry.whole;
}
