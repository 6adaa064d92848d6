// Calls should cost no more in a large store, or beside many live runs.
import { equal } from "node:assert/strict";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { callsTo, liveRunsPssMb, totalOf } from "../lib/calls.mjs";
import { atMost, count } from "../lib/figures.mjs";
import { medians, msOf, timed } from "../lib/sampling.mjs";
import { seededYard } from "../lib/seed.mjs";

const WARM_UPS = 5;

async function storeOf(yard, size) {
  const server = await yard.serve();
  async function control() {
    const task = await server.submit({ start: false });
    return msOf(() => server.control("cancel", task));
  }
  return { ...callsTo(server, size), control, close: server.close };
}

async function* bySize([few, many], rounds, rebuilds) {
  const yard = await seededYard(many);
  yield await rebuild(yard, many, rebuilds);
  const [small, large] = [await storeOf(await seededYard(few), few), await storeOf(yard, many)];
  for (const call of ["submit", "get", "control"]) {
    const { ours, theirs } = await medians(rounds, { ours: large[call], theirs: small[call] }, WARM_UPS);
    const against = [`at ${count(few)}`, theirs];
    yield { name: `A ${call} at ${count(many)} task files`, ours, against, target: atMost(2) };
  }
  await Promise.all([small.close(), large.close()]);
}

async function* byRuns(runs, size, rounds) {
  const yard = await seededYard(size, { limits: { max_parallel: runs } });
  const server = await yard.serve();
  const pss = await liveRunsPssMb(yard, server, runs);
  yield { name: `A supervisor's PSS, with ${runs} live runs`, unit: "MB", ours: pss, target: atMost(20) };

  const busy = await medians(rounds, callsTo(server, size), WARM_UPS);
  await yard.stopRuns();
  // Idle comes second, so that a server which is still warming up cannot flatter the ratio.
  const idle = await medians(rounds, callsTo(server, size), WARM_UPS);
  for (const [call, ours] of Object.entries(busy))
    yield {
      name: `A ${call} with ${runs} live runs`,
      ours,
      against: ["idle", idle[call]],
      target: atMost(2),
    };
}

/** A new process with no index, beside a loop in this one. The first round brings the files into the page cache. */
async function rebuild(yard, size, rounds) {
  const names = readdirSync(yard.queue).filter((name) => name.endsWith(".yml"));
  const { reading, ours } = await medians(rounds, {
    reading: timed(() => names.map((name) => readFileSync(`${yard.queue}/${name}`).length)),
    ours() {
      rmSync(join(yard.home, "index.snapshot"));
      return msOf(() => equal(totalOf(JSON.parse(yard.run("list", "--json"))), size));
    },
  });
  return {
    name: `Rebuilding the index of ${count(size)} tasks`,
    ours,
    against: ["reading the files", reading],
    target: atMost(3),
  };
}

export async function* measure(pick) {
  yield* bySize(pick([1000, 100_000], [30, 300]), pick(41, 3), pick(3, 1));
  // Rounds enough to span the seconds between the looks that supervisors take by themselves.
  yield* byRuns(pick(100, 4), pick(1000, 30), pick(301, 3));
}
