// Another tool's board: one JSON object a task. These rules read a card, and order the cards.

import * as z from "zod";
import { withPlainKeys } from "../data.ts";
import { Refusal } from "../refusal.ts";
import { few } from "../text.ts";
import { validate } from "../validate.ts";

/** Ids are numbers in some boards and text in others, and `7` is the same task as `"7"`. */
const id = z.union([z.string(), z.number()], "must be a number or text").transform((id) => `${id}`.trim());
const ids = z.array(id).nullish();
const spelling = (word: unknown) =>
  typeof word === "string" ? word.trim().toLowerCase().replace(/[ -]/g, "_") : word;

const cardSchema = z.object({
  id,
  subject: z.string().trim().min(1, "must not be blank"),
  description: z.string().nullish(),
  status: z.preprocess(spelling, z.enum(["pending", "in_progress", "completed"])),
  owner: z.string().trim().nullish(),
  blockedby: ids,
  blocks: ids,
});

export interface Card {
  file: string;
  id: string;
  prompt: string;
  status: z.infer<typeof cardSchema>["status"];
  owner?: string;
  blockedBy: string[];
  blocks: string[];
}

export function cardOf(data: unknown, file: string): Card | Refusal {
  // `blocked_by` must not be passed over as an unknown key: its task would start early.
  const card = validate(cardSchema, withPlainKeys(data), file);
  if (card instanceof Refusal) return card;
  const { id, subject, description, status, owner, blockedby, blocks } = card;
  const prompt = [subject, description?.trim()].filter(Boolean).join("\n\n");
  return {
    file,
    id,
    prompt,
    status,
    owner: owner || undefined,
    blockedBy: blockedby ?? [],
    blocks: blocks ?? [],
  };
}

const refusedWhole = (cause: string) =>
  new Refusal("invalid_input", `${cause}. Nothing was imported; correct the board and try again.`);

/** By id, with each `blocks` turned into the `blockedBy` that it implies. */
function indexed(cards: Card[]): Map<string, Card> | Refusal {
  const byId = new Map<string, Card>();
  for (const card of cards) {
    const twin = byId.get(card.id);
    if (twin) return refusedWhole(`${twin.file} and ${card.file} both have the id ${card.id}`);
    byId.set(card.id, { ...card, blockedBy: [...card.blockedBy] });
  }
  for (const card of cards) for (const later of card.blocks) byId.get(later)?.blockedBy.push(card.id);
  for (const card of byId.values()) card.blockedBy = [...new Set(card.blockedBy)];
  return byId;
}

/** Every card that is left waits for another that is left, so following them comes round. */
function cycleAmong(left: Map<string, Card>): string[] {
  const path = new Set<string>();
  let [id = ""] = left.keys();
  while (!path.has(id)) {
    path.add(id);
    id = left.get(id)?.blockedBy.find((other) => left.has(other)) ?? id;
  }
  const ids = [...path];
  return [...ids.slice(ids.indexOf(id)), id];
}

/** Each card after all that it waits for, so that an import cut short leaves no dependency missing. */
export function inDependencyOrder(cards: Card[]): Card[] | Refusal {
  const left = indexed(cards);
  if (left instanceof Refusal) return left;
  const all = [...left.values()];
  const missing = all.flatMap(({ id, blockedBy }) =>
    blockedBy.filter((other) => !left.has(other)).map((other) => `task ${id} is blocked by ${other}`),
  );
  if (missing.length > 0) return refusedWhole(`The board lacks a dependency: ${few(missing, 10).join("; ")}`);

  const waits = new Map(all.map((card) => [card, card.blockedBy.length]));
  const dependents = new Map(all.map(({ id }) => [id, [] as Card[]]));
  for (const card of all) for (const other of card.blockedBy) dependents.get(other)?.push(card);
  const order = all.filter((card) => card.blockedBy.length === 0);
  for (const { id } of order) {
    left.delete(id);
    for (const dependent of dependents.get(id) ?? []) {
      waits.set(dependent, (waits.get(dependent) ?? 0) - 1);
      if (waits.get(dependent) === 0) order.push(dependent);
    }
  }
  if (left.size === 0) return order;
  return refusedWhole(
    `The board has a cycle, each blocked by the next: ${few(cycleAmong(left), 20).join(" → ")}`,
  );
}
