import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { tryLock } from "../../src/platform/lock.ts";
import { makeRepository } from "../support/git.ts";
import { newYard, script } from "../support/yard.ts";
import { copySamples, dispatch, fileOf, operate, plant, recordOf, textOf } from "./support.ts";

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `127.0.0.1:${server.address().port}`;
}

const matrixInto = (messages) => async (request, response) => {
  const server = new McpServer({ name: "matrix", version: "1" });
  const inputSchema = { room_name: z.string(), message: z.string() };
  server.registerTool("send_matrix_message", { inputSchema }, (message) => {
    messages.push(message);
    return { content: [] };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response);
};

const filesIn = (queue) =>
  Object.fromEntries(
    readdirSync(queue, { recursive: true })
      .filter((name) => name.endsWith(".yml"))
      .map((name) => [name, readFileSync(join(queue, name), "utf8")]),
  );

test("a pass over the sample queue changes only what is due", async () => {
  const yard = newYard();
  copySamples(yard);
  const before = filesIn(yard.queue);
  const { exitCode, stdout, stderr } = await yard.cli(["dispatch", "--once"]);
  expect(exitCode).toBe(0);
  expect(stdout).toContain("2 dispatched, 1 archived.");
  expect(stderr.split("\n").at(-1)).toContain("=== task-dispatcher run complete ===");
  const after = filesIn(yard.queue);
  const expired = "20260301-181007-82c94f6a.yml";
  expect(
    Object.keys(before)
      .filter((name) => before[name] !== after[name])
      .sort(),
  ).toEqual([expired, "20260302-091507-0a41c7e2.yml", "20260306-073007-5f961c37.yml"]);
  expect(after[`archive/${expired}`]).toBe(before[expired]);
  expect(recordOf(yard, "0a41c7e2").history.at(-1)).toMatchObject({
    status: "approved",
    actor: "dispatcher",
  });
  expect(textOf(yard, "5f961c37")).toMatch(/next_retry_at: ["']/);
  expect(await dispatch(yard)).toEqual({ ok: true, tasks: [], archived: 0 });
  expect(filesIn(yard.queue)).toEqual(after);
});

test("a dead letter can be requeued, and the operator's commands say what they did", async () => {
  const yard = newYard();
  const id = plant(yard, {
    target_agent: "auto",
    status: "routing-failed",
    retry_policy: { retry_count: 3 },
  });
  expect((await operate(yard, "requeue", id)).code).toBe("not_found");
  expect((await dispatch(yard)).tasks).toMatchObject([{ outcome: "dead-letter" }]);
  expect(fileOf(yard, id)).toBeUndefined();
  const { failed_reason } = recordOf(yard, id, "dead-letters");
  expect(failed_reason).toMatchObject({ reason: expect.stringMatching(/No agent/), retry_count: 3 });

  expect(await operate(yard, "requeue", id)).toMatchObject({ ok: true, requeued_from: "dead-letters" });
  expect(fileOf(yard, id, "dead-letters")).toBeUndefined();
  const { status, retry_policy, history, ...rest } = recordOf(yard, id);
  expect([status, retry_policy, rest.failed_reason]).toEqual(["submitted", { retry_count: 0 }, undefined]);
  expect(history.at(-1)).toMatchObject({ action: "requeue", cleared_failed_reason: failed_reason.reason });

  for (const [args, exitCode, shown] of [
    [["park", id], 0, /parked/],
    [["amend", id, "Use CSV", "--reason", "asked"], 0, /parked/],
    [["unpark", id, "--status", "pending-approval"], 0, /pending-approval/],
    [["set-status", id, "submitted"], 1, /allow_override/],
    [["park", "nothing"], 1, /no task nothing/],
  ]) {
    expect(await yard.cli(args, { all: true })).toMatchObject({
      exitCode,
      all: expect.stringMatching(shown),
    });
  }
  expect(recordOf(yard, id).payload.amendments).toMatchObject([{ text: "Use CSV", reason: "asked" }]);
});

test("work that needs somebody, or that an open task needs, is not archived", async () => {
  const yard = newYard();
  makeRepository(yard.work, { "a.txt": "a\n" });
  const { run, submit, control, task } = await yard.connect();
  const terms = {
    unreviewed: {},
    needed: {},
    failed: { backend: "echo", options: { fail: "auth" } },
    unmerged: { isolation: "worktree" },
    done: {},
  };
  const names = Object.keys(terms);
  await Promise.all(names.map((name) => run(name, "Work", terms[name])));
  for (const name of ["needed", "unmerged", "done"]) await control("accept", name, 1);
  await submit("later", "Work", { depends_on: ["needed"], start: false });
  await submit("plan", "Work", { start: false, tasks: ["a", "b"].map((id) => ({ id, prompt: "Work" })) });
  // Until it is discarded, its plan cannot be completed.
  await control("cancel", "plan.a", 0);
  names.push("plan.a");
  const uuids = await Promise.all(names.map(async (name) => (await task(name)).uuid));
  for (const id of uuids)
    writeFileSync(fileOf(yard, id), textOf(yard, id).replace(/^created: .*/m, "created: 2020-01-01"));
  await dispatch(yard);
  expect(names.filter((_, index) => !fileOf(yard, uuids[index]))).toEqual(["done"]);
  expect(await control("merge", "unmerged", 1)).toMatchObject({ ok: true });
});

test("neither a locked task nor a damaged file holds up a pass", async () => {
  const yard = newYard();
  const [held, free] = [plant(yard, { created: "2020-01-01" }), plant(yard)];
  writeFileSync(join(yard.queue, "odd.yml"), "- a list");
  mkdirSync(join(yard.queue, ".locks"));
  const lock = tryLock(join(yard.queue, ".locks", `${held}.lock`));
  const { stderr } = await yard.cli(["dispatch", "--once"], { timeout: 20_000 });
  lock.release();
  expect(stderr).toMatch(/odd\.yml.*holds its lock.*run complete/s);
  expect([held, free].map((id) => recordOf(yard, id).status)).toEqual(["submitted", "approved"]);
});

test("each event is announced once on each channel, and nothing that was there before", async () => {
  const [messages, posts] = [[], []];
  const hook = await listen(async (request, response) => {
    posts.push({ ...(await json(request)), login: request.headers.authorization });
    response.end();
  });
  const yard = newYard();
  const piped = yard.note("piped");
  const notify = {
    matrix_mcp: `http://${await listen(matrixInto(messages))}/mcp`,
    webhook: `http://me:pw@${hook}/hook`,
    command: ["sh", "-c", 'cat >> "$0"', piped],
  };
  yard.configure({ notify });
  for (const status of ["pending-approval", "failed", "approved"]) plant(yard, { status });
  plant(yard, { status: "failed" }, "dead-letters");
  await dispatch(yard);
  expect([messages, posts, existsSync(piped)]).toEqual([[], [], false]);

  const risky = plant(yard, { summary: "Risky", risk_level: "high" });
  plant(yard, { summary: "Easy" });
  plant(yard, { summary: "Lost", task_type: "magic", retry_policy: { max_retries: 0 } });
  const { run } = await yard.connect();
  await Promise.all([
    run("good", "Good"),
    run("bad", script({ exit: 1 })),
    run("vague", `Vague\n${script({ result: { status: "unknown" } })}`),
  ]);
  await Promise.all([dispatch(yard), dispatch(yard)]);
  await dispatch(yard);
  const expected = [
    "alerts [dead-letter] Lost",
    "alerts [failed] Do this",
    "alerts [unknown] Vague",
    "announcements [auto-approved] Easy",
    "approvals [APPROVAL NEEDED] Risky",
    "approvals [review needed] Good",
    "builder [task ready] Easy",
  ];
  const headings = (notices) => notices.map(({ room, title }) => `${room} ${title}`).sort();
  expect(headings(posts)).toEqual(expected);
  expect(posts[0].login).toBe(`Basic ${btoa("me:pw")}`);
  expect(
    headings(
      readFileSync(piped, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ),
  ).toEqual(expected);
  expect(messages).toHaveLength(expected.length);
  expect(messages).toContainEqual({
    room_name: "approvals",
    message: `**[APPROVAL NEEDED] Risky**\nTask: ${risky}\nSource: planner\nType: build\nRisk: high\nTarget: builder`,
  });
});

test("a notice that fails is logged without the address", async () => {
  const host = await listen((request, response) => response.writeHead(500).end(`No ${request.url}`));
  const url = `http://me:hunter2@${host}/hunter2?key=hunter2`;
  const yard = newYard({
    notify: { matrix_mcp: url, webhook: url, command: ["no-such-program", "hunter2"] },
  });
  const id = plant(yard);
  const { exitCode, stderr } = await yard.cli(["dispatch", "--once"]);
  expect([exitCode, recordOf(yard, id).status]).toEqual([0, "approved"]);
  for (const failure of [/matrix_mcp failed: .*500/, /webhook failed: .*500/, /command failed: ENOENT/])
    expect(stderr).toMatch(failure);
  expect(stderr).not.toContain("hunter2");
});
