// What users have stored must open in every later release. Each sample is a home that the product wrote
// under /srv/sample, with the replies that it gave then. A sample never changes: a new format adds one.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newYard } from "./support/yard.ts";

const samples = readdirSync("test/samples").filter((name) => name.startsWith("format-"));

async function open(sample) {
  const yard = newYard();
  cpSync(join("test/samples", sample), yard.root, { recursive: true });
  const moved = (path) => readFileSync(path, "utf8").replaceAll("/srv/sample", yard.root);
  for (const name of readdirSync(yard.queue).filter((name) => name.endsWith(".yml")))
    writeFileSync(join(yard.queue, name), moved(join(yard.queue, name)));
  const lines = moved(join(yard.root, "replies.jsonl")).trim().split("\n");
  const lead = await yard.connect(["--tools", "controller,queue"], { cwd: join(yard.root, "shop") });
  return { yard, lead, replies: lines.map((line) => JSON.parse(line)) };
}

test.each(samples)("%s gives every reply that it gave when it was written", async (sample) => {
  const { lead, replies } = await open(sample);
  expect(replies.length).toBeGreaterThan(20);
  for (const [tool, args, reply] of replies) expect(await lead.call(tool, args)).toMatchObject(reply);
  expect(await lead.query("list")).not.toHaveProperty("damaged");
});

test.each(samples)("the work in %s goes on, and none of it starts twice", async (sample) => {
  const { yard, lead } = await open(sample);
  expect(await lead.submit("failed", "Do failed", { backend: "broken" })).toMatchObject({ duplicate: true });
  const again = { request_id: "again", prompt: "Once more", revise: { timeout_s: 60 } };
  expect(await lead.control("continue", "accepted", 1, again)).toMatchObject({ duplicate: true });

  expect(await lead.control("accept", "false-done", 2)).toMatchObject({ code: "evidence_failed" });
  expect(await lead.control("accept", "proved", 1)).toMatchObject({ task: { state: "accepted" } });
  const started = await lead.control("start", "dependent", 0, { wait_s: 100 });
  expect(started.task).toMatchObject({ state: "completed", run: 1 });

  const { session_id } = await lead.task("accepted");
  const continued = await lead.control("continue", "accepted", 2, { ...again, request_id: "3", wait_s: 100 });
  expect(continued.task).toMatchObject({ state: "completed", run: 3, session_id });

  const mate = await yard.connect(["--as", "other", "--role", "coder", "--tools", "team"]);
  expect(await mate.call("claim_task")).toMatchObject({ task: { id: "on-board" } });
});
