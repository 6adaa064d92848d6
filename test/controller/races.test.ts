import { expect, test } from "vitest";
import { newYard, script } from "../support/yard.ts";

const servers = (yard) => Promise.all([1, 2, 3, 4].map(() => yard.connect()));
/** Each server makes the call twice, all at once. */
const together = (leads, call) => Promise.all([...leads, ...leads].map(call));

test("several servers that send the same submit and the same continue start each run once", async () => {
  const yard = newYard();
  const leads = await servers(yard);
  const submits = await together(leads, (lead) => lead.submit("a", "work"));
  expect(submits.map(({ duplicate }) => duplicate).sort()).toEqual([false, ...Array(7).fill(true)]);
  await leads[0].settled("a");

  const repeats = await together(leads, (lead) =>
    lead.control("continue", "a", 1, { request_id: "r", prompt: "on" }),
  );
  expect(repeats.map(({ duplicate }) => duplicate).sort()).toEqual([false, ...Array(7).fill(true)]);
  await leads[0].settled("a");

  const rivals = await together(leads, (lead, n) =>
    lead.control("continue", "a", 2, { request_id: `r${n}`, prompt: "on" }),
  );
  expect(rivals.filter(({ ok }) => ok)).toHaveLength(1);
  await leads[0].settled("a");
  expect(yard.starts().map(({ run }) => run)).toEqual([1, 2, 3]);
});

test("max_parallel holds across servers", async () => {
  const yard = newYard({ limits: { max_parallel: 2 } });
  const leads = await servers(yard);
  await together(leads, (lead, n) => lead.submit(`t${n}`, script({ until: "go" })));
  await expect.poll(() => yard.starts().length).toBe(2);
  expect((await leads[0].query("list")).counts).toEqual({ "in-progress": 2, approved: 6 });
  yard.release("go");
  await expect.poll(async () => (await leads[1].query("list")).counts).toEqual({ completed: 8 });
  expect(yard.starts()).toHaveLength(8);
});
