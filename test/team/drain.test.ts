import { expect, test } from "vitest";
import { openFileStore } from "../../src/store/files/file-store.ts";
import { kill, newYard } from "../support/yard.ts";
import { join, leadOf } from "./support.ts";

const TASKS = 1000;

test("eight processes drain 1,000 tasks exactly once, while one is killed mid-claim", {
  timeout: 600_000,
}, async () => {
  const yard = newYard({ limits: { max_unreviewed: TASKS } });
  const lead = await leadOf(yard);
  for (let n = 0; n < TASKS; n += 10)
    await Promise.all(Array.from({ length: 10 }, (_, k) => lead.post(`t${n + k}`)));
  // Two of them share a name.
  const names = ["a", "a", "b", "c", "d", "e", "f"];
  const [victim, ...others] = await Promise.all(["victim", ...names].map((name) => join(yard, name)));

  const handedOut = [];
  async function drain(teammate) {
    for (let reply = await teammate.claim(); reply.task !== null; reply = await teammate.claim()) {
      handedOut.push(reply.task.id);
      expect(await teammate.report(reply.task.id)).toMatchObject({ ok: true });
    }
  }
  async function dieClaiming() {
    const claims = Array.from({ length: 20 }, async () => {
      handedOut.push((await victim.claim({ lease_s: 1 })).task.id);
    });
    await Promise.race(claims);
    kill(victim.pid);
    await Promise.allSettled(claims);
  }
  await Promise.all([dieClaiming(), ...others.map(drain)]);
  // The task that the victim had locked, and not yet written, is free again.
  await drain(others[0]);

  await expect
    .poll(async () => Object.keys((await lead.query("list")).counts).sort())
    .toEqual(["completed", "unknown"]);
  expect(new Set(handedOut).size).toBe(handedOut.length);
  const store = openFileStore({ home: yard.home, queue: yard.queue });
  const { rows } = await store.list({ order: "newest", limit: 2 * TASKS });
  await store.close();
  expect(rows).toHaveLength(TASKS);
  for (const { id, state, runs } of rows) {
    expect(runs, id).toHaveLength(1);
    expect(state, id).toBe(runs[0].worker === "victim" ? "unknown" : "completed");
  }
  expect(await others[0].claim()).toMatchObject({ task: null });
});
