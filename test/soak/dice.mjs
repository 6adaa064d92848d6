import { createHash } from "node:crypto";

/** Each actor has dice of its own, so that a seed gives it the same choices however the others are timed. */
export function diceFor(seed, actor) {
  let throws = 0;
  const next = () =>
    createHash("sha256").update(`${seed} ${actor} ${throws++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (odds) => next() < odds,
    between: (low, high) => low + next() * (high - low),
    pick: (items) => items[Math.floor(next() * items.length)],
  };
}
