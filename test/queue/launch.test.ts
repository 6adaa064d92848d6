import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { credentialsFor, SECRET, serveHttp, tokenOf } from "../support/http.ts";
import { isAlive, newYard, PUPPET } from "../support/yard.ts";
import { agent, dispatch, operate, plant, REQUEST, recordOf, reports, textOf } from "./support.ts";

const UNLIMITED = { DISPATCHER_MAX_CONCURRENT_RUNS: "0" };

/** Each agent is launched on a puppet of its own, which takes those steps. */
function yardWith(stepsByAgent, config = {}) {
  const yard = newYard();
  const each = (make) =>
    Object.fromEntries(Object.entries(stepsByAgent).map((entry) => [entry[0], make(...entry)]));
  yard.configure({
    ...config,
    backends: { ...each((_, steps) => ({ adapter: PUPPET, settings: { steps } })), ...config.backends },
    agents: each((name) => ({ backend: name, project_dir: yard.work })),
  });
  return yard;
}

const plantAuto = (yard, target_agent, fields) =>
  plant(yard, { target_agent, workflow_mode: "auto", ...fields });
const runOf = (yard, id) => recordOf(yard, id).taskyard?.runs.at(-1);

test("a launched agent claims and closes its task over HTTP, with its own token alone", async () => {
  const yard = yardWith({ "doc-health": [{ until: "go" }, reports("in-progress", "completed")] });
  const server = await serveHttp(yard, { agents: ["planner", "doc-health"], args: ["--dispatch"] });
  const { call } = await server.connect("planner");
  const request = { ...REQUEST, target_agent: "doc-health", workflow_mode: "auto", summary: "Zebra" };
  const { task_id } = await call("submit_task", request);

  const start = await yard.started(task_id);
  expect(start).toMatchObject({
    cwd: yard.work,
    mcp_servers: { "task-queue": { url: `${server.url}/mcp` } },
  });
  expect(start.env).toMatchObject({
    TASK_QUEUE_TOKEN: tokenOf("doc-health"),
    TASK_QUEUE_TOKEN_DOC_HEALTH: tokenOf("doc-health"),
    FORGE_TASK_ID: task_id,
    FORGE_WORKFLOW_MODE: "auto",
    FORGE_RUN_ID: expect.stringMatching(/^[\da-f-]{36}$/),
  });
  expect(start.prompt).toContain(task_id);
  for (const kept of [SECRET, tokenOf("planner"), "Zebra"]) expect(JSON.stringify(start)).not.toContain(kept);
  expect(recordOf(yard, task_id).history.at(-1)).toMatchObject({
    status: "approved",
    actor: "dispatcher",
    run: 1,
  });

  yard.release("go");
  await expect.poll(() => runOf(yard, task_id).outcome).toBe("completed");
  expect(recordOf(yard, task_id)).toMatchObject({
    status: "completed",
    result: { output: "Built", completed_by: "doc-health" },
    taskyard: { runs: [{ kind: "launch", worker: "doc-health" }] },
  });
  const { exitCode, stderr } = await server.stop();
  expect(exitCode).toBe(0);
  expect(stderr + textOf(yard, task_id)).not.toContain(tokenOf("doc-health"));
});

test("the end of a launch decides what its agent has not", async () => {
  const yard = yardWith(
    {
      closes: [reports("in-progress", "failed")],
      crashes: [{ exit: 3 }],
      forgets: [],
      idles: [],
      absent: [],
    },
    { backends: { absent: { adapter: ["/no/such/adapter"] } } },
  );
  const ids = ["closes", "crashes", "forgets", "idles", "absent"].map((name) => plantAuto(yard, name));
  const [, , forgotten, idle, unstarted] = ids;
  await dispatch(yard, UNLIMITED);
  const endOf = (id) => [recordOf(yard, id).status, runOf(yard, id).outcome, runOf(yard, id).reason];
  await expect
    .poll(() => ids.map(endOf))
    .toEqual([
      ["failed", "failed", undefined],
      ["failed", "failed", "no_result"],
      ["approved", "unknown", "not_closed"],
      ["approved", "unknown", "not_closed"],
      ["routing-failed", "failed", "unavailable"],
    ]);
  expect(recordOf(yard, unstarted).retry_policy.retry_count).toBe(1);

  const again = ["set-status", forgotten, "submitted", "--allow-override", "--note", "again"];
  expect((await operate(yard, ...again)).error).toMatch(/Reconcile/);
  expect((await dispatch(yard)).tasks).toEqual([]);
  const { call } = await agent(yard, "forgets");
  expect((await call("update_task", { task_id: forgotten, status: "completed" })).ok).toBe(true);
  expect((await operate(yard, "set-status", idle, "cancelled")).ok).toBe(true);
  expect([forgotten, idle].map(endOf)).toEqual([
    ["completed", "completed", undefined],
    ["cancelled", "cancelled", undefined],
  ]);
});

test("two dispatchers launch nothing twice, and keep within the caps", async () => {
  const yard = yardWith({ a: [{ until: "go" }], b: [{ until: "go" }], c: [{ until: "go" }] });
  const ids = ["a", "a", "b", "c"].map((name, i) => plantAuto(yard, name, { created: `2126-01-0${i + 1}` }));
  const env = { DISPATCHER_MAX_CONCURRENT_RUNS: "2" };
  const passes = await Promise.all([dispatch(yard, env), dispatch(yard, env)]);
  expect(passes.flatMap(({ tasks }) => tasks)).toMatchObject([
    { task_id: ids[0], outcome: "launched" },
    { task_id: ids[2], outcome: "launched" },
  ]);
  expect(ids.map((id) => recordOf(yard, id).status)).toEqual([
    "approved",
    "submitted",
    "approved",
    "submitted",
  ]);

  const loops = ["SIGTERM", "SIGINT"].map((signal) => ({ signal, child: yard.cli(["dispatch"], { env }) }));
  const logs = loops.map(({ child }) => new Promise((resolve) => child.stderr.once("data", resolve)));
  await Promise.all(logs);
  yard.release("go");
  await expect.poll(() => ids.map((id) => runOf(yard, id)?.reason)).toEqual(ids.map(() => "not_closed"));
  expect(ids.map((id) => yard.starts(id).length)).toEqual([1, 1, 1, 1]);
  for (const { child, signal } of loops) child.kill(signal);
  for (const { child } of loops) expect((await child).exitCode).toBe(0);
});

test("a cancel and the time limit stop a launched agent", async () => {
  const yard = yardWith({ builder: [{ until: "never" }] });
  const cancelled = plantAuto(yard, "builder");
  await dispatch(yard, credentialsFor(["builder"]));
  const { pid, mcp_servers } = await yard.started(cancelled);
  expect(mcp_servers["task-queue"].args).toContain("builder");
  const again = ["set-status", cancelled, "submitted", "--allow-override", "--note", "again"];
  expect((await operate(yard, ...again)).code).toBe("still_running");
  expect(await operate(yard, "set-status", cancelled, "cancelled")).toMatchObject({ cancel_requested: true });
  await expect.poll(() => recordOf(yard, cancelled).status).toBe("cancelled");
  expect(isAlive(pid)).toBe(false);

  const slow = plantAuto(yard, "builder");
  await dispatch(yard, { DISPATCHER_MAX_RUN_SECONDS: "1" });
  await expect.poll(() => runOf(yard, slow).reason).toBe("timeout");
  expect(recordOf(yard, slow).status).toBe("failed");
  expect((await dispatch(yard, { DISPATCHER_MAX_RUN_SECONDS: "6h" })).error).toMatch(/whole number/);
});

test("the operator's approval launches once, unless it came before the first pass", async () => {
  const yard = yardWith({ builder: [{ until: "never" }] });
  const waiting = () => plantAuto(yard, "builder", { requires_approval: true });
  const [old, fresh, byHand] = [waiting(), waiting(), waiting()];
  const approve = (id, ...flags) => operate(yard, "set-status", id, "approved", ...flags);
  await approve(old);
  const env = { DISPATCHER_MAX_RUNS_PER_AGENT: "0" };
  expect((await dispatch(yard, env)).tasks.map(({ outcome }) => outcome)).toEqual([
    "pending-approval",
    "pending-approval",
  ]);
  await Promise.all([approve(fresh), approve(byHand)]);
  await approve(byHand, "--allow-override", "--note", "Started from the dashboard");
  await dispatch(yard, env);
  expect((await dispatch(yard, env)).tasks).toEqual([]);
  expect([old, fresh, byHand].map((id) => runOf(yard, id)?.n)).toEqual([undefined, 1, undefined]);
  const dispatches = (id) => recordOf(yard, id).history.filter(({ action }) => action === "dispatch").length;
  expect([old, fresh, byHand].map(dispatches)).toEqual([0, 1, 1]);
});

test("the usual queue is served by the usual manifests and roster", async () => {
  const yard = newYard({ backends: { claude: { adapter: PUPPET } } });
  const path = (...parts) => join(yard.root, ...parts);
  yard.queue = yard.env.TASK_QUEUE_DIR = path(".claude/task-queue");
  for (const folder of [".claude/manifests", ".claude/projects/builder", "scripts"])
    mkdirSync(path(folder), { recursive: true });
  symlinkSync(yard.work, path(".claude/projects/link"));
  const manifests = {
    "a-far.yml": "name: far\ncapabilities: [build]\nscope: {hosts: [elsewhere.invalid]}",
    "b-broken.yml": "name: [",
    "builder.yml":
      "\ufeffagent_type: builder\r\ncapabilities: build\r\nscope: {hosts: [all]}\r\nmax_auto_risk: Medium\r\nother: 1\r\n",
    "example-manifest.yml": "name: example\ncapabilities: [docs]",
  };
  for (const [name, text] of Object.entries(manifests)) writeFileSync(path(".claude/manifests", name), text);
  const project_dir = "~/.claude/projects/builder";
  const roster = {
    builder: { project_dir },
    steward: { project_dir, run_as_user: "steward", launcher: "/bin/false" },
    outside: { project_dir: "~/.claude/projects/link" },
    gone: { project_dir: "~/.claude/projects/gone" },
  };
  writeFileSync(path("scripts/agent-launch.yml"), stringify(roster));

  const routed = plantAuto(yard, "auto", { risk_level: "medium" });
  const failures = [
    [plantAuto(yard, "steward"), /another user/],
    [plantAuto(yard, "outside"), /not under/],
    [plantAuto(yard, "gone"), /not a directory/],
    [plantAuto(yard, "constructor"), /not in the roster/],
    [plantAuto(yard, "auto", { task_type: "docs" }), /No agent/],
  ];
  expect((await yard.cli(["dispatch", "--once"])).stderr).toContain("b-broken.yml");
  expect((await yard.started(routed)).cwd).toBe(path(".claude/projects/builder"));
  for (const [id, reason] of failures) {
    const retry_policy = { retry_count: 1, last_failure_reason: expect.stringMatching(reason) };
    expect(recordOf(yard, id)).toMatchObject({ status: "routing-failed", retry_policy });
    expect(existsSync(join(yard.queue, `${id}.yml`))).toBe(false);
  }
  expect(yard.starts()).toHaveLength(1);
});
