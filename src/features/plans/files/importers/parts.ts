// What the importers share: ids, the layout of a prompt, and the reading of loosely typed JSON.

import * as z from "zod";
import { isObject } from "../../../../core/data.ts";
import { digest } from "../../../../core/digest.ts";
import { invalid } from "../../../../core/refusal.ts";
import { bullets } from "../../../../core/text.ts";
import { type ImportedItem, ITEM_ID_CHARS_MAX } from "../format.ts";

const DIGEST_CHARS = 5;

/** What had to be cut or dropped is stood for by a digest, so that two such ids stay apart. */
function fitted(id: string, whole: string, isLossy: boolean): string {
  if (id && !isLossy && id.length <= ITEM_ID_CHARS_MAX) return id;
  const start = id.slice(0, ITEM_ID_CHARS_MAX - DIGEST_CHARS - 1).replace(/[.-]+$/, "");
  return `${start || "item"}-${digest(whole).slice(0, DIGEST_CHARS)}`;
}

export function idFromTitle(title: string): string {
  const plain = title.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = plain.match(/[a-z0-9]+/g) ?? [];
  return fitted(words.join("-"), plain, /(?![a-z0-9])[\p{L}\p{N}]/u.test(plain));
}

/** The item's own id, where it can be part of a branch's name. */
export const ownId = (id: string): string =>
  /^[a-z0-9][\w-]*(\.[\w-]+)*$/i.test(id) && !id.endsWith(".lock") ? fitted(id, id, false) : idFromTitle(id);

export const paragraphs = (...parts: (string | false | undefined)[]): string =>
  parts
    .map((part) => (part || "").replace(/\r\n?/g, "\n").trim())
    .filter(Boolean)
    .join("\n\n");

export const headed = (heading: string, text: string): string =>
  text.trim() && `## ${heading}\n\n${text.trim()}`;

/** Each item after the one before it. */
export const inOrder = (items: Omit<ImportedItem, "depends_on">[]): ImportedItem[] =>
  items.map((item, index) => ({
    ...item,
    depends_on: items.slice(Math.max(index - 1, 0), index).map(({ id }) => id),
  }));

/** A parent is done after its children, which wait for whatever else it waits for. `parents` is by the child's id. */
export function withParents(items: ImportedItem[], parents: Map<string, string>): ImportedItem[] {
  const byId = new Map(items.map((item) => [item.id, item]));
  const ancestors = new Map(
    items.map(({ id }) => {
      const line = new Set([id]);
      for (const member of line) line.add(parents.get(member) ?? id);
      return [id, [...line].slice(1).filter((other) => byId.has(other))];
    }),
  );
  const isWithin = (id: string, ancestor: string) => id === ancestor || ancestors.get(id)?.includes(ancestor);
  const dependencies = new Map(items.map(({ id, depends_on }) => [id, new Set(depends_on)]));
  for (const { id, depends_on } of items) {
    const parent = parents.get(id) ?? "";
    if (!depends_on.includes(parent)) dependencies.get(parent)?.add(id);
    for (const ancestor of ancestors.get(id) ?? [])
      for (const blocker of byId.get(ancestor)?.depends_on ?? [])
        if (byId.has(blocker) && !isWithin(blocker, ancestor)) dependencies.get(id)?.add(blocker);
  }
  return items.map((item) => ({ ...item, depends_on: [...(dependencies.get(item.id) ?? [])] }));
}

const scalar = z
  .union([z.string(), z.number()], "must be text or a number")
  .transform((value) => String(value).trim());

/** Fields of another tool's JSON. */
export const field = {
  required: scalar.pipe(z.string().min(1, "must not be empty")),
  /** A list of texts becomes bullets. */
  text: z
    .union([scalar, z.array(scalar).transform(bullets)], "must be text")
    .nullish()
    .transform((text) => text ?? ""),
  ids: z.preprocess((given) => [given ?? []].flat(), z.array(scalar)),
  /** A status, such as "In Progress" or "won't_do", as lower-case letters. */
  word: z
    .string()
    .catch("")
    .transform((text) => text.toLowerCase().replace(/\P{L}/gu, "")),
};

/** `place` names the item in a refusal. */
export function itemOf<T>(schema: z.ZodType<T>, data: unknown, place: string): T {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  const [{ path = [], message = "" } = {}] = parsed.error.issues;
  const named =
    isObject(data) && (typeof data.id === "string" || typeof data.id === "number") ? ` (id ${data.id})` : "";
  const isMissing = isObject(data) && path.length === 1 && data[String(path[0])] == null;
  const fault =
    path.length === 0 ? "it must be an object" : `${path.join(".")} ${isMissing ? "is missing" : message}`;
  throw invalid(`${place}${named}: ${fault}.`);
}

const FINISHED = [
  "done",
  "complete",
  "completed",
  "closed",
  "cancelled",
  "canceled",
  "wontdo",
  "wontfix",
  "tombstone",
];

export const standingOf = (status: string): Pick<ImportedItem, "isFinished" | "isDeferred"> => ({
  isFinished: FINISHED.includes(status),
  isDeferred: status === "deferred",
});
