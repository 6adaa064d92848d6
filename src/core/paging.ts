// Cuts a reply into pages that clients can take. Joining the pages field by field gives the whole again.
import { isObject } from "./data.ts";
import { REPLY_BYTES_MAX } from "./limits.ts";
import { Refusal } from "./refusal.ts";
import { headWithin, jsonBytes } from "./text.ts";

type Path = (string | number)[];
type Tree = Record<string | number, unknown>;

/** Room for `ok`, `next_cursor` and punctuation. */
const ENVELOPE_BYTES = 200;
/** Anything up to this size stays in one piece. */
const PIECE_BYTES = 1500;

export const badCursor = (): Refusal =>
  new Refusal(
    "invalid_input",
    "That cursor does not belong to this query. Pass next_cursor as it came, or leave it out.",
  );

/** The leading items that fit in a reply beside `rest`; always at least one. */
export function fitting<T>(items: T[], rest: object): T[] {
  let room = REPLY_BYTES_MAX - ENVELOPE_BYTES - jsonBytes(rest);
  const end = items.findIndex((item) => {
    room -= jsonBytes(item) + 1;
    return room < 0;
  });
  return end === -1 ? items : items.slice(0, Math.max(end, 1));
}

function isSmall(value: unknown): boolean {
  // Looks no further than it must: the value may be megabytes.
  let room = PIECE_BYTES;
  const fits = (item: unknown): boolean => {
    room -= typeof item === "string" ? item.length : 8;
    return room > 0 && (typeof item !== "object" || item === null || Object.values(item).every(fits));
  };
  return fits(value) && jsonBytes(value) <= PIECE_BYTES;
}

/** `place` is by position, so that it stays short and still holds when a list has grown. */
function* pieces(
  value: unknown,
  path: Path,
  place: number[],
  from: number[],
): Generator<{ path: Path; place: number[]; value: unknown }> {
  if (typeof value !== "object" || value === null || (path.length > 0 && isSmall(value))) {
    if (value !== undefined) yield { path, place, value };
    return;
  }
  const keys = Array.isArray(value) ? undefined : Object.keys(value);
  const [first = 0, ...deeper] = from;
  for (let index = first; index < (keys ?? (value as unknown[])).length; index++) {
    const key = keys?.[index] ?? index;
    yield* pieces((value as Tree)[key], [...path, key], [...place, index], index === first ? deeper : []);
  }
}

/** Lists on a page start at 0, wherever in the whole list their items stand. */
function graft(page: Tree, path: Path, value: unknown, starts: Map<unknown, number>): void {
  let node = page;
  path.forEach((step, depth) => {
    if (typeof step === "number" && !starts.has(node)) starts.set(node, step);
    const key = typeof step === "number" ? step - (starts.get(node) ?? 0) : step;
    // Two parts may each bring some keys of one object.
    if (depth === path.length - 1)
      node[key] = isObject(value) && isObject(node[key]) ? { ...node[key], ...value } : value;
    else node[key] ??= typeof path[depth + 1] === "number" ? [] : Object.create(null);
    node = node[key] as Tree;
  });
}

/**
 * `frame` is on every page, and gives the order of keys and their empty values. `parts` are poured
 * into it one after another.
 */
export function pageOf<T extends object>(
  frame: T,
  parts: object[],
  cursor = "p0-0",
): (T & { next_cursor?: string }) | Refusal {
  const [, at, offset] = /^p(\d+(?:\.\d+)*)-(\d+)$/.exec(cursor) ?? [];
  if (!at) return badCursor();
  const [firstPart = 0, ...from] = at.split(".").map(Number);
  const page = structuredClone(frame);
  const starts = new Map<unknown, number>();
  let room = REPLY_BYTES_MAX - ENVELOPE_BYTES - jsonBytes(frame);
  let isFirst = true;
  for (let part = firstPart; part < parts.length; part++) {
    for (const { path, place, value } of pieces(parts[part], [], [part], part === firstPart ? from : [])) {
      const skipped = isFirst && typeof value === "string" ? Number(offset) : 0;
      const next = (done: number) => ({ ...page, next_cursor: `p${place.join(".")}-${done}` });
      const overhead = jsonBytes(path) + path.length * 2;
      const isLongText = typeof value === "string" && !isSmall(value);
      const space = Math.max(room - overhead, isFirst ? PIECE_BYTES : 0);
      const piece = isLongText ? headWithin(value.slice(skipped), space) : value;
      if (jsonBytes(piece) > space) return next(skipped);
      graft(page as Tree, path, piece, starts);
      room -= overhead + jsonBytes(piece);
      isFirst = false;
      const done = skipped + String(piece).length;
      if (isLongText && done < value.length) return next(done);
    }
  }
  return page;
}
