import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = 600_000;

export const range = (length) => Array.from({ length }, (_, index) => index);

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export async function msOf(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Makes a sampler of the time that `work` takes. */
export const timed = (work) => (round) => msOf(() => work(round));

/**
 * The median of each sampler, by its key. They take turns, so that a busy spell slows all alike.
 * The first `warmUps` rounds do not count.
 */
export async function medians(rounds, samplers, warmUps = 1) {
  const series = Object.entries(samplers).map(([key, sample]) => ({ key, sample, values: [] }));
  for (const round of range(warmUps + rounds))
    for (const { sample, values } of series) values.push(await sample(round));
  return Object.fromEntries(series.map(({ key, values }) => [key, median(values.slice(warmUps))]));
}

/** Calls a second, when all the workers run at once and each is called `times` in a row. */
export async function rateOf(workers, times) {
  const repeat = async (work) => {
    for (const _ of range(times)) await work();
  };
  return (1000 * workers.length * times) / (await msOf(() => Promise.all(workers.map(repeat))));
}

/** The first truthy answer. */
export async function until(look, everyMs = 10) {
  const deadline = performance.now() + PATIENCE_MS;
  while (performance.now() < deadline) {
    const answer = await look();
    if (answer) return answer;
    await sleep(everyMs);
  }
  throw new Error(`Gave up waiting for ${look}`);
}
