// npm run night [-- --tasks N] [--seed S] [--postgres] [--sandbox]
//
// Hands over a plan, lets everything go wrong, and holds the morning's branch, report and notices to the workers'
// own ledger. A seed fixes the plan and the choices, but not the timing.
import { execSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { importSource } from "../../bench/lib/source.mjs";
import { diceFor } from "../soak/dice.mjs";
import { readProc, usersOf } from "../soak/processes.mjs";
import { auditBranch, auditNotices, auditReport } from "./audit.mjs";
import { callOnce, makeMischief, startRunner } from "./mischief.mjs";
import { CHECK, planOf, SETUP } from "./project.mjs";
import { newNight } from "./setting.mjs";

/** The notifier waits a minute for the write of a server that was killed. */
const WIND_DOWN_MS = 90_000;
const MS_A_TASK_MAX = 30_000;

const [text, flag] = [{ type: "string" }, { type: "boolean" }];
const { values } = parseArgs({ options: { tasks: text, seed: text, postgres: flag, sandbox: flag } });
const { tasks = "200", seed = `${randomInt(1e9)}`, sandbox } = values;

const { startServer, uuidOf } = await importSource("test/postgres/support/server.ts", "src/core/ids.ts");
const database = values.postgres ? await startServer() : undefined;
const night = await newNight({ store: database?.url, sandbox });
const { project, ask } = night;
const dice = diceFor(seed, "night");
const plan = planOf(Number(tasks), diceFor(seed, "plan"));
const runners = night.homes.slice(1).map((home) => startRunner(night, home));
const began = Date.now();
console.log(`A night of ${tasks} tasks with --seed ${seed}, in ${night.root}`);

async function allTasks() {
  const rows = [];
  for (let page = {}; page; page = page.next_cursor && { cursor: page.next_cursor }) {
    page = await callOnce(night, "agent_query", { action: "list", plan: plan.id, limit: 100, ...page });
    rows.push(...page.tasks);
  }
  return rows;
}

async function sleepThroughIt() {
  await ask("trust");
  const saved = await callOnce(night, "agent_submit", plan);
  if (!saved.ok) throw new Error(saved.error);
  const uuids = new Map(plan.tasks.map(({ id }) => [uuidOf(`${plan.id}.${id}`), id]));
  const morning = new AbortController();
  const mischief = makeMischief(Object.assign(night, { plan, uuids }), dice, runners, morning.signal);
  const wait = { action: "wait", id: plan.id, until: "idle", wait_s: 50 };
  let servers = 0;
  while ((await callOnce(night, "agent_query", wait, dice.between(2000, 15_000)))?.timed_out !== false) {
    servers++;
    if (Date.now() - began > plan.tasks.length * MS_A_TASK_MAX) break;
  }
  morning.abort();
  return { ...(await mischief), "servers killed": servers };
}

async function* processesLeft() {
  const others = () =>
    usersOf(night.root).filter((pid) => !runners.some((runner) => runner.process.pid === pid));
  const deadline = Date.now() + WIND_DOWN_MS;
  while (others().length > 0 && Date.now() < deadline) await sleep(100);
  for (const pid of others())
    yield `Process ${pid} is left: ${readProc(pid, "cmdline").replaceAll("\0", " ")}`;
}

/** As the user would: drops what is not wanted, merges the rest, and tidies up. */
async function* finishTheJob() {
  const lost = new Set();
  for (const { id, state, run, merged } of await allTasks()) {
    const about = [id, "--expected-run", String(run)];
    if (state === "unknown") {
      lost.add(id);
      await ask("reconcile", ...about, "--outcome", "failed", "--note", "It was killed.");
    }
    const reply = merged || (await ask("discard", ...about));
    if (reply.ok === false) yield `${id} could not be discarded: ${reply.error}`;
  }
  for (const action of ["accept", "merge"]) {
    const { ok, error } = await ask(action, plan.id, "--expected-run", "0");
    if (!ok) yield `The plan's ${action} failed: ${error}`;
  }
  try {
    execSync(`${SETUP} && ${CHECK}`, { cwd: project.cwd, env: night.env });
  } catch {
    yield "The tests fail on main";
  }
  if (project.git("status", "--short")) yield "The user's checkout is not clean";
  for (const home of night.homes) {
    const { kept } = await ask("--home", home, "gc");
    // Nobody committed what a worker wrote before its supervisor was killed, so gc must keep that, and say so.
    const spared = kept.filter(({ id, why }) => lost.has(id) && why.includes("uncommitted work"));
    const isSpared = ({ name }) => spared.some(({ id }) => name.startsWith(`${id}-`));
    for (const folder of ["scratch", "worktrees"].map((name) => join(home, name))) {
      const left = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
      for (const entry of left.filter((one) => one.isDirectory() && !isSpared(one)))
        yield `${join(folder, entry.name)} is left`;
    }
  }
}

async function* audit() {
  const report = (await night.start("report", plan.id)).stdout;
  writeFileSync(join(night.root, "report.md"), report);
  yield* processesLeft();
  const landed = yield* auditBranch(night, `taskyard/${plan.id}`);
  const due = yield* auditReport(night, landed, report);
  yield* auditNotices(night, due);
  console.log(
    `${landed.size} tasks landed, and ${due.size} notices were due, in ${Math.round((Date.now() - began) / 1000)} s`,
  );
  yield* finishTheJob();
}

const faults = [];
try {
  console.log(await sleepThroughIt());
  for await (const fault of audit()) console.error(`VIOLATION ${faults[faults.push(fault) - 1]}`);
} finally {
  for (const runner of runners) runner.process.kill("SIGKILL");
  await database?.dispose();
}
if (faults.length === 0) rmSync(night.root, { recursive: true, maxRetries: 5 });
console.log(
  `${faults.length === 0 ? "PASSED" : `FAILED, with the home kept in ${night.root},`} with --seed ${seed}`,
);
process.exitCode = faults.length === 0 ? 0 : 1;
