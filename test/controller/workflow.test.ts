import { expect, test } from "vitest";
import { newYard, script } from "../support/yard.ts";

test("submit, repeat, continue, read both results, accept and start a dependent", async () => {
  const yard = newYard();
  const lead = await yard.connect();

  expect(await lead.submit("a", "first")).toMatchObject({
    ok: true,
    duplicate: false,
    task: { id: "a", run: 1 },
  });
  expect(await lead.submit("a", "first")).toMatchObject({ ok: true, duplicate: true });
  const first = await lead.settled("a");
  expect(first).toMatchObject({
    state: "completed",
    run: 1,
    next: ["continue", "accept", "discard", "verify"],
  });
  const dependent = await lead.submit("b", "second", { depends_on: ["a"] });
  expect(dependent.task).toMatchObject({ state: "approved", run: 0, blocked_by: ["a"], next: ["cancel"] });
  expect(await lead.control("start", "b", 0)).toMatchObject({ ok: false, code: "blocked" });

  const again = await lead.control("continue", "a", 1, { request_id: "r", prompt: "more", wait_s: 60 });
  expect(again).toMatchObject({
    duplicate: false,
    task: { state: "completed", run: 2, session_id: first.session_id },
  });
  expect(yard.starts("a")[1]).toMatchObject({
    session_id: first.session_id,
    session_state: { run: 1 },
    prompt: "more",
  });
  expect(await lead.query("result", "a", { run: 1 })).toMatchObject({ run: 1, text: "Done: first" });
  expect(await lead.query("result", "a")).toMatchObject({ run: 2, text: "Done: more" });

  expect(await lead.control("accept", "a", 1)).toMatchObject({ code: "stale_run", task: { run: 2 } });
  expect(await lead.control("accept", "a", 2)).toMatchObject({ ok: true, task: { state: "accepted" } });
  expect(await lead.control("accept", "a", 2)).toMatchObject({ ok: true });
  expect(await lead.control("start", "b", 0, { wait_s: 60 })).toMatchObject({ task: { state: "completed" } });
  expect(yard.starts("b")[0].brief).toContain("> Done: more");
  expect(yard.starts()).toHaveLength(3);
});

test("cancel", async () => {
  const yard = newYard();
  const lead = await yard.connect();
  await lead.submit("a", script({ until: "never" }));
  await yard.started("a");
  expect(await lead.control("cancel", "a", 1)).toMatchObject({
    task: { state: "in-progress", cancel_requested: true },
  });
  expect(await lead.settled("a")).toMatchObject({ state: "cancelled", cancel_requested: false });
});
