// Teammates: how fast they claim, and what one costs while it waits.
import { equal } from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { atLeast, atMost, below, count } from "../lib/figures.mjs";
import { cpuMs } from "../lib/processes.mjs";
import { medians, msOf, range, rateOf } from "../lib/sampling.mjs";
import { plant, templateOf } from "../lib/seed.mjs";
import { importSource } from "../lib/source.mjs";
import { newYard } from "../lib/yard.mjs";

const { writeDurably } = await importSource("src/platform/durable.ts");

async function* idling(yard, rounds, idleMs) {
  const lead = await yard.serve();
  const loop = yard.start("work", "--as", "idler", "--backend", "echo", "--idle-timeout", "0");
  await loop.says(/joined/);
  const { pickUp } = await medians(rounds, {
    async pickUp(round) {
      const id = `wake-${round}`;
      // Long enough for the loop to have gone idle.
      await sleep(500);
      const ms = await msOf(() =>
        Promise.all([lead.submit({ id, target_agent: "idler" }), loop.says(new RegExp(`took ${id}:`))]),
      );
      await loop.says(new RegExp(`${id} completed`));
      return ms;
    },
  });
  await lead.close();
  yield { name: "From submit until an idle teammate has begun", ours: pickUp, target: atMost(250) };

  // A long window, since most of the cost is a sweep of the files now and then.
  await sleep(idleMs / 4);
  const before = cpuMs(loop.pid);
  await sleep(idleMs);
  const ours = (100 * (cpuMs(loop.pid) - before)) / idleMs;
  yield { name: `An idle teammate over ${idleMs / 1000} s`, unit: "% of a core", ours, target: below(1) };
  await loop.kill();
}

async function claiming(yard, text, { size, claimers, rounds, each }) {
  const serve = (index) => yard.serve("--tools", "team", "--as", `mate-${index}`, "--role", "crew");
  const servers = await Promise.all(range(claimers).map(serve));
  const claimed = new Set();
  const claims = servers.map((server) => async () => claimed.add((await server.call("claim_task")).task.id));
  const { ours, bare } = await medians(rounds, {
    ours: () => rateOf(claims, each),
    bare: () => rateOf([() => writeDurably(join(yard.cwd, "record"), text)], claimers * each),
  });
  equal(claimed.size, (rounds + 1) * claimers * each, "a task was claimed twice");
  return {
    name: `Claims by ${claimers} teammates at ${count(size)} tasks`,
    unit: "a second",
    ours,
    against: ["bare durable writes", bare],
    target: atLeast(0.1),
  };
}

export async function* measure(pick) {
  const sizes = pick(
    { size: 10_000, claimers: 8, rounds: 5, each: 15 },
    { size: 200, claimers: 2, rounds: 2, each: 5 },
  );
  const yard = newYard();
  const lead = await yard.serve();
  const template = templateOf(yard, await lead.submit({ target_agent: "crew" }));
  await lead.close();
  plant(yard, Array(sizes.size).fill({ template }));
  yield* idling(yard, pick(9, 2), pick(60_000, 2000));
  yield await claiming(yard, template.text, sizes);
}
