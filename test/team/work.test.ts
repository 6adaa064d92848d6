import { once } from "node:events";
import { mkdirSync, readFileSync, statSync, watch, writeFileSync } from "node:fs";
import { join as path } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { tags } from "../../src/core/index/marks.ts";
import { locateHome } from "../../src/engine/home/locate.ts";
import { openContext } from "../../src/engine/open-context.ts";
import { seekWork } from "../../src/features/team/seek.ts";
import { isAlive, newYard, PUPPET, script } from "../support/yard.ts";
import { asTeammate, foreignRecord, leadOf, roster, startLoop } from "./support.ts";

const fails = (reason, more = {}) => script({ result: { status: "failed", reason, ...more } });

test("a teammate keeps one session for each directory, across tasks, messages and its own death", async () => {
  const yard = newYard();
  const lead = await leadOf(yard);
  const elsewhere = path(yard.root, "elsewhere");
  mkdirSync(elsewhere);
  // With so slow a poll, only the change itself can wake it.
  const flags = ["--role", "coder", "--team", "web", "--poll", "3600"];
  const loop = startLoop(yard, "alice", ...flags);
  await loop.says("joined team web as coder on puppet");
  const run = async (id, rest) => {
    await lead.post(id, rest);
    return lead.settled(id);
  };

  const first = await run("a", { target_agent: "coder" });
  expect(first).toMatchObject({ state: "completed", owner: "alice", backend: "puppet" });
  const away = await run("away", { cwd: elsewhere });
  expect(away.session_id).not.toBe(first.session_id);
  const { task: message } = await lead.send("alice", "How did it go?");
  expect(await lead.settled(message.id)).toMatchObject({ state: "completed", session_id: away.session_id });
  expect(yard.starts(message.id)).toMatchObject([
    { cwd: elsewhere, prompt: "Message from orchestrator:\n\nHow did it go?" },
  ]);

  await lead.post("b", { prompt: script({ until: "go" }) });
  const begun = await yard.started("b");
  expect(begun).toMatchObject({ session_id: first.session_id, session_state: { run: 1 } });
  expect((await roster(yard)).alice).toMatchObject({ state: "working", claims: [{ id: "b" }] });
  const twin = await startLoop(yard, "alice").child;
  expect(twin).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`already at work, as process ${loop.child.pid}`),
  });

  // Inside the run, the server that it was offered acts under the teammate's name.
  const { args, env } = begun.mcp_servers.taskyard;
  const inside = asTeammate(await yard.connect(args.slice(2), { env }));
  expect(await inside.whoami()).toMatchObject({
    identity: { name: "alice", role: "coder", team: "web" },
    claims: [{ id: "b" }],
  });
  await inside.send("orchestrator", "From inside");
  expect((await lead.whoami()).inbox).toMatchObject([{ from: "alice" }]);
  const nested = await yard.cli(["work", "--as", "bob", "--backend", "puppet"], { env });
  expect(nested.stderr).toContain("inside a run of alice");

  loop.child.kill("SIGKILL");
  await loop.child;
  expect((await roster(yard)).alice).toMatchObject({ state: "gone" });
  await lead.post("c");
  const again = startLoop(yard, "alice", ...flags);
  await again.says("is still on b");
  expect(yard.starts("c")).toEqual([]);
  yard.release("go");
  expect(await lead.settled("b")).toMatchObject({ state: "completed" });
  expect(await lead.settled("c")).toMatchObject({ state: "completed", session_id: first.session_id });

  const fresh = { request_id: "r", prompt: "Anew", fresh_session: true, wait_s: 100 };
  const { task } = await lead.control("continue", "c", 1, fresh);
  expect(yard.starts("c")[1]).toMatchObject({
    session_id: null,
    prompt: "Anew",
    brief: expect.stringContaining("Do c"),
  });

  const id = "0a41c7e2-1111-4222-8333-444455556666";
  writeFileSync(path(yard.queue, "20260302-091507-0a41c7e2.yml"), foreignRecord(id, "alice"));
  expect(await lead.settled(id)).toMatchObject({ state: "completed", session_id: task.session_id });
  expect(yard.starts(id)).toMatchObject([{ prompt: "Rotate the logs\n\nKeep seven days." }]);

  for (const { identity } of yard.starts()) expect(identity).toMatch(/You are alice.*role: coder.*team: web/);
  const before = yard.starts().length;
  await lead.post("last", { prompt: script({ until: "end" }) });
  await yard.started("last");
  const { task: shutdown } = await lead.send("alice", "Bye", { kind: "shutdown" });
  await yard.cli(["team", "down"]);
  yard.release("end");
  expect(await again.child).toMatchObject({ exitCode: 0 });
  expect(await lead.task(shutdown.id)).toMatchObject({ state: "completed" });
  expect(yard.starts()).toHaveLength(before + 1);
  expect((await roster(yard)).alice).toMatchObject({ state: "gone", inbox: 0 });
});

test("a lost session is replaced within the run, and failed evidence comes back", async () => {
  const yard = newYard();
  const forgetful = path(yard.root, "forgetful.sh");
  const lost = '{"type":"result","status":"failed","reason":"session_lost"}';
  writeFileSync(
    forgetful,
    `read -r line; case "$line" in *'"task_id":"second"'*'"session_id":"'*) echo '${lost}'; exit;; esac
     (printf '%s\\n' "$line"; cat) | ${PUPPET.join(" ")}`,
  );
  yard.configure({ backends: { puppet: { adapter: ["sh", forgetful] } } });
  const lead = await leadOf(yard);
  await lead.post("first");
  await lead.post("second");
  await lead.post("third", {
    checks: ["test -f ok"],
    accept: "checks",
    retries: 1,
    artifacts: ["ok"],
    options: { runs: [[], [{ sh: "echo 1 >ok" }]] },
  });
  startLoop(yard, "alice");
  expect(await lead.settled("third")).toMatchObject({ state: "accepted", run: 2 });
  const [first, second, third] = await Promise.all(["first", "second", "third"].map(lead.task));
  expect(second).toMatchObject({ state: "completed", run: 1, session_id: third.session_id });
  expect(second.session_id).not.toBe(first.session_id);
});

test("an idle teammate writes no task and spawns nothing, and leaves when nothing comes", async () => {
  const yard = newYard();
  const spawns = yard.note("spawns");
  const counted = ["sh", "-c", `echo >>${spawns}; exec "$@"`, "sh", ...PUPPET];
  yard.configure({ backends: { puppet: { adapter: counted } } });
  const lead = await leadOf(yard);
  await lead.run("done", "x");
  await lead.post("blocked", { depends_on: ["done"] });
  const traces = () => [statSync(yard.queue).mtimeMs, readFileSync(path(yard.queue, ".journal"), "utf8")];
  const before = traces();

  const left = await startLoop(yard, "alice", "--idle-timeout", "1", "--poll", "0.05").child;
  expect(left).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("left: no work came") });
  expect(traces()).toEqual(before);
  // The run of "done", and the question at the start whether the backend is there.
  expect(readFileSync(spawns, "utf8")).toBe("\n\n");
  expect((await yard.cli(["team"])).stdout).toMatch(/alice +puppet +gone/);
});

test("the first Ctrl-C lets the run finish, and the second cancels it", async () => {
  const yard = newYard();
  const lead = await leadOf(yard);
  await lead.post("a", { prompt: script({ until: "go" }) });
  await lead.post("b", { prompt: script({ until: "never" }) });
  const patient = startLoop(yard, "alice");
  await yard.started("a");
  patient.child.kill("SIGINT");
  await patient.says("Ctrl-C again cancels");
  yard.release("go");
  expect(await patient.child).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("a completed") });
  expect(await lead.task("b")).toMatchObject({ state: "approved", run: 0 });

  const hasty = startLoop(yard, "alice");
  const { pid } = await yard.started("b");
  hasty.child.kill("SIGINT");
  await hasty.says("Ctrl-C again cancels");
  hasty.child.kill("SIGINT");
  expect(await hasty.child).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("b cancelled") });
  expect(isAlive(pid)).toBe(false);
});

test("a teammate whose backend is unavailable, paused or logged out claims nothing, and says why", async () => {
  const yard = newYard({ backends: { puppet: { adapter: PUPPET, settings: { available: false } } } });
  const lead = await leadOf(yard);
  await lead.post("limit", { prompt: fails("usage_limit", { retry_at: new Date(Date.now() + 3600_000) }) });
  await lead.post("login", { prompt: fails("auth") });
  await lead.post("spared");
  const loop = startLoop(yard, "alice", "--poll", "0.1");
  await loop.says("claims nothing: backend puppet is unavailable");
  expect(await lead.task("limit")).toMatchObject({ run: 0 });

  writeFileSync(path(yard.home, "config.yml"), "bakends:");
  await loop.says("bakends");
  yard.configure();
  await loop.says("claims nothing: backend puppet is paused until");
  expect((await roster(yard)).alice).toMatchObject({
    state: "idle",
    held: expect.stringContaining("paused"),
  });
  expect(await lead.task("login")).toMatchObject({ run: 0 });

  writeFileSync(path(yard.home, "documents/pauses/puppet.json"), "{}");
  await loop.says("refused its login");
  expect((await yard.cli(["team", "down"])).stdout).toBe("Asked to leave: alice.");
  expect(await loop.child).toMatchObject({ exitCode: 0 });
  expect(await lead.task("spared")).toMatchObject({ state: "approved", run: 0 });
});

test("a loop on another machine holds its name until its heartbeat stops", async () => {
  const yard = newYard();
  const heardOf = (msAgo) => {
    const member = { via: "work", home: "another", pid: 1, seen_at: new Date(Date.now() - msAgo) };
    mkdirSync(path(yard.home, "documents/teammates"), { recursive: true });
    writeFileSync(path(yard.home, "documents/teammates/alice.json"), JSON.stringify(member));
    return startLoop(yard, "alice", "--idle-timeout", "0.01").child;
  };
  expect(await heardOf(0)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("on another machine"),
  });
  expect(await heardOf(91_000)).toMatchObject({ exitCode: 0 });
});

test.each([
  [["--as", "operator"], 1, "reserved"],
  [["--as", "../alice"], 1, "must be 1 to 64"],
  [["--backend", "pupet"], 1, 'did you mean "puppet"'],
  [["--poll", "soon"], 2, "number of seconds"],
])("work refuses %j", async (flags, exitCode, message) => {
  const { child } = startLoop(newYard(), "alice", ...flags);
  expect(await child).toMatchObject({ exitCode, stderr: expect.stringContaining(message) });
});

test("another program's record is found, though it came just as the teammate had listed the queue", async () => {
  const yard = newYard();
  const context = await openContext(locateHome(yard.home, {}), true);
  const { store } = context;
  const id = "0a41c7e2-1111-4222-8333-444455556666";
  async function list(query) {
    const listing = await store.list(query);
    const watcher = watch(yard.queue);
    writeFileSync(path(yard.queue, "20260302-091507-0a41c7e2.yml"), foreignRecord(id, "alice"));
    // Until the file's events are spent, as they are during a long listing.
    await once(watcher, "change");
    await nextTurn();
    watcher.close();
    return listing;
  }
  const look = async () => (await store.marks(tags.board("alice")))[0]?.uuid;
  const options = { seconds: Infinity, pollMs: 3_600_000, signal: AbortSignal.timeout(15_000) };
  const found = await seekWork({ ...context, store: { ...store, list } }, look, options).finally(store.close);
  expect(found).toBe(id);
});
