// The stated limits, at the last value that fits and the first that does not, in a server whose memory is capped.
// Its supervisors inherit the cap. Limits that need a long history or another door are tested beside that code.
import { execFileSync, spawnSync } from "node:child_process";
import { statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { teamOf } from "../../src/core/team/team-file.ts";
import { makeRepository } from "../support/git.ts";
import { newYard, script } from "../support/yard.ts";

const KB = 1024;
const MB = KB * KB;
const MEMORY_BYTES = 384 * MB;
const hasPrlimit = spawnSync("prlimit", ["--version"]).status === 0;

async function cappedServer() {
  const yard = newYard();
  makeRepository(yard.work, { "a.txt": "one\n" });
  const lead = await yard.connect();
  execFileSync("prlimit", [`--pid=${lead.pid}`, `--data=${MEMORY_BYTES}`]);
  return { yard, lead };
}

/** Two bytes a character, so that a limit which counts characters is found out. */
const bytes = (count) => "é".repeat(Math.floor(count / 2)) + "x".repeat(count % 2);
const entries = (count) => Array.from({ length: count }, (_, index) => `entry-${index}`);
const nested = (depth) => JSON.parse(`${"[".repeat(depth)}1${"]".repeat(depth)}`);

const submit = (fields) => (lead, id) => lead.submit(id, "Work", { start: false, ...fields });
const control = (action, fields) => async (lead, id) => {
  await lead.run(id, "Work");
  return lead.control(action, id, 1, fields);
};
const goOn = (fields) => control("continue", { request_id: "more", prompt: "More", ...fields });
const query = (fields) => (lead) => lead.call("agent_query", fields);

const ARGUMENTS = [
  ["a prompt", 256 * KB, (n) => submit({ prompt: bytes(n) })],
  ["a further prompt", 256 * KB, (n) => goOn({ prompt: bytes(n) })],
  ["options", 64 * KB, (n) => submit({ options: { a: bytes(n - '{"a":""}'.length) } })],
  ["the depth of options", 32, (n) => submit({ options: { a: nested(n - 1) } })],
  ["a note", 16 * KB, (n) => control("accept", { note: bytes(n) })],
  ...["materials", "allow", "forbid", "artifacts", "checks"].flatMap((key) => [
    [key, 100, (n) => submit({ [key]: entries(n) })],
    [`an entry of ${key}`, 4 * KB, (n) => submit({ [key]: [bytes(n)] })],
  ]),
  ["depends_on", 100, (n) => submit({ depends_on: Array(n).fill("done") })],
  ["ids", 100, (n) => query({ action: "wait", ids: Array(n).fill("done") })],
  ["retries", 999, (n) => submit({ retries: n })],
  ["timeout_s", 21 * 24 * 3600, (n) => submit({ timeout_s: n })],
  ["wait_s", 3600, (n) => query({ action: "wait", id: "done", wait_s: n })],
  ["limit", 200, (n) => query({ action: "list", limit: n })],
];

const SESSIONS = [
  ["session_id", 512, (n) => ({ session_id: "s".repeat(n) })],
  ["state", 16 * KB, (n) => ({ session_id: "own", state: bytes(n - '""'.length) })],
  ["the depth of state", 32, (n) => ({ session_id: "own", state: nested(n) })],
];

describe.skipIf(!hasPrlimit)("with memory capped by prlimit", () => {
  test("an argument is taken at its limit, and refused one past it", async () => {
    const { lead } = await cappedServer();
    await lead.run("done", "Work");
    for (const [index, [name, limit, call]] of ARGUMENTS.entries()) {
      const [within, past] = [await call(limit)(lead, `a${index}`), await call(limit + 1)(lead, `b${index}`)];
      expect.soft([within.error, past.code], name).toEqual([undefined, "limit_exceeded"]);
      expect.soft(Buffer.byteLength(JSON.stringify(within)), name).toBeLessThanOrEqual(10_000);
    }
  });

  test("a task with everything at its limit runs, and gets its prompt whole", async () => {
    const { yard, lead } = await cappedServer();
    const full = entries(100).map((entry) => entry.padEnd(4 * KB, "/x"));
    const prompt = bytes(256 * KB);
    const terms = { materials: full, allow: full, forbid: full, timeout_s: 21 * 24 * 3600 };
    expect(await lead.run("t", prompt, terms)).toMatchObject({ state: "completed" });
    expect(yard.starts("t")[0].prompt).toBe(prompt);
  });

  test("a session is kept at its limit and ignored past it, and the run ends either way", async () => {
    const { lead } = await cappedServer();
    for (const [index, [name, limit, fieldsOf]] of SESSIONS.entries()) {
      for (const size of [limit, limit + 1]) {
        const event = { type: "session", ...fieldsOf(size) };
        const { state, session_id } = await lead.run(`t${index}-${size}`, script({ emit: event }));
        expect.soft([state, session_id === event.session_id], name).toEqual(["completed", size === limit]);
      }
    }
  });

  test("more output than there is memory ends as the manual says", async () => {
    const { yard, lead } = await cappedServer();
    const flood = `head -c ${MEMORY_BYTES} /dev/zero`;
    expect(await lead.run("line", script({ sh: flood }))).toMatchObject({ reason: "line_too_long" });
    const noisy = await lead.run("noisy", script({ sh: `${flood} >&2` }), { checks: [flood] });
    expect(noisy).toMatchObject({ state: "completed", evidence: { passed: true } });
    expect(statSync(join(yard.home, "runs", noisy.uuid, "1", "stderr.log")).size).toBeLessThan(9 * MB);
  });

  test("a task file loads at 4 MB, and is named as damaged past it, however far", async () => {
    const { yard, lead } = await cappedServer();
    await lead.query("list");
    for (const [index, size] of [4 * MB, 4 * MB + 1, 4 * MEMORY_BYTES].entries()) {
      const path = join(yard.queue, `${index}.yml`);
      const head = `id: 0000000${index}-0000-4000-8000-000000000000\nstatus: approved\nremark: `;
      writeFileSync(path, head.padEnd(4 * MB, "x"));
      truncateSync(path, size);
    }
    await expect.poll(() => lead.query("list")).toMatchObject({ tasks: [{}], damaged: [{}, {}] });
  });
});

test("a team file holds 100 teammates", () => {
  const team = (count) =>
    teamOf({ backend: "echo", teammates: entries(count).map((name) => ({ name })) }, "f");
  expect(team(100)).toHaveLength(100);
  expect(team(101)).toMatchObject({ code: "limit_exceeded" });
});
