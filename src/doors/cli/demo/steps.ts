// The demo's story. Each step asserts what it says, so a PASS is a test of this installation.

import assert from "node:assert/strict";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { TaskView } from "../../../core/task/view.ts";
import { shellWord } from "../../../core/text.ts";
import { hasGit, makeShop, TEST_NAME } from "./shop.ts";

export interface Reply {
  ok: boolean;
  code?: string;
  error?: string;
  task?: TaskView;
  duplicate?: boolean;
  text?: string;
}
export type Call = (tool: string, args: Record<string, unknown>) => Promise<Reply>;

interface Step {
  title: string;
  /** Returns what it has shown. `root` is the demo's own folder. */
  play(call: Call, root: string): Promise<string>;
}

const WAIT = { wait_s: 50 };
const PLAN = { id: "plan", backend: "echo", prompt: "Plan the release." };
const REWORK = "Add a step for rolling back.";

/** Compares only the fields that are expected. A failure shows the whole reply. */
function holds(
  reply: Reply,
  { task = {}, ...fields }: Omit<Reply, "task"> & { task?: Partial<TaskView> },
): void {
  const expected = { ...reply, ...fields, task: { ...reply.task, ...task } };
  const message = `Expected ${JSON.stringify({ ...fields, task })}, and the server replied ${JSON.stringify(reply)}`;
  assert(isDeepStrictEqual({ ...reply, task: { ...reply.task } }, expected), message);
}

const control = (call: Call, action: string, id: string, expected_run: number, more = {}) =>
  call("agent_control", { action, id, expected_run, ...more });

export const STEPS: Step[] = [
  {
    title: "Submit a task",
    async play(call) {
      const reply = await call("agent_submit", { ...PLAN, ...WAIT });
      holds(reply, { ok: true, duplicate: false, task: { state: "completed", run: 1 } });
      return `"plan" ran under a supervisor of its own, and is completed at run 1.`;
    },
  },
  {
    title: "Submit it again, as a client does after a timeout",
    async play(call) {
      holds(await call("agent_submit", PLAN), {
        ok: true,
        duplicate: true,
        task: { state: "completed", run: 1 },
      });
      return "The reply says duplicate, and it is still at run 1: no work starts twice.";
    },
  },
  {
    title: "Continue it",
    async play(call) {
      const session_id = (await call("agent_query", { action: "get", id: "plan" })).task?.session_id;
      assert(session_id, "Run 1 has no session.");
      const reply = await control(call, "continue", "plan", 1, {
        request_id: "rework",
        prompt: REWORK,
        ...WAIT,
      });
      holds(reply, { ok: true, task: { state: "completed", run: 2, session_id } });
      return `Run 2 resumed the session of run 1, ${session_id}.`;
    },
  },
  {
    title: "Read both results",
    async play(call) {
      const said = [];
      for (const [index, text] of [PLAN.prompt, REWORK].entries()) {
        holds(await call("agent_query", { action: "result", id: "plan", run: index + 1 }), {
          ok: true,
          text,
        });
        said.push(`Run ${index + 1}: "${text}"`);
      }
      return said.join("\n");
    },
  },
  {
    title: "Submit a task that depends on it",
    async play(call) {
      const ship = { id: "ship", backend: "echo", prompt: "Ship it.", depends_on: ["plan"] };
      holds(await call("agent_submit", ship), { ok: true, task: { run: 0, blocked_by: ["plan"] } });
      holds(await control(call, "start", "ship", 0), { ok: false, code: "blocked" });
      return `"ship" may not start: completed is a claim, and only accepted work unblocks.`;
    },
  },
  {
    title: "Accept run 1, which is no longer the latest",
    async play(call) {
      const reply = await control(call, "accept", "plan", 1);
      holds(reply, { ok: false, code: "stale_run", task: { state: "completed" } });
      return `Refused as ${reply.code}: nobody accepts a run that they have not seen.`;
    },
  },
  {
    title: "Accept run 2, and start the dependent",
    async play(call) {
      holds(await control(call, "accept", "plan", 2), { ok: true, task: { state: "accepted" } });
      holds(await control(call, "start", "ship", 0, WAIT), {
        ok: true,
        task: { state: "completed", run: 1 },
      });
      return `"plan" is accepted, so "ship" could start, and it has completed.`;
    },
  },
  {
    title: "A worker says that it wrote a file, and never did",
    async play(call) {
      const artifacts = ["report.md"];
      const lie = {
        id: "report",
        backend: "echo",
        prompt: "Done. I wrote report.md.",
        options: { artifacts },
      };
      holds(await call("agent_submit", { ...lie, artifacts, ...WAIT }), {
        ok: true,
        task: { state: "completed" },
      });
      const reply = await control(call, "accept", "report", 1);
      holds(reply, { ok: false, code: "evidence_failed", task: { state: "completed" } });
      const found = reply.task?.evidence?.problems.join(" ");
      return `The worker: "${lie.prompt}"\nThe evidence: ${found}\nAcceptance is refused as ${reply.code}.`;
    },
  },
  {
    title: "A worker deletes the failing test, and the suite is green",
    async play(call, root) {
      const cwd = join(root, "shop");
      if (!hasGit()) return "Left out: it needs git, and there is none on PATH.";
      makeShop(cwd);
      const checks = [`${shellWord(process.execPath)} --test --test-reporter=tap`];
      const task = {
        id: "coupon",
        backend: "cheat",
        prompt: "Fix the coupon.",
        cwd,
        checks,
        accept: "checks",
      };
      const reply = await call("agent_submit", { ...task, ...WAIT });
      holds(reply, { ok: true, task: { state: "completed" } });
      const { passed, doubts: [doubt] = [] } = reply.task?.evidence ?? {};
      assert(
        passed && doubt?.text.includes(TEST_NAME),
        `Expected a doubt, and the server replied ${JSON.stringify(reply)}`,
      );
      const { text = "" } = await call("agent_query", { action: "result", id: task.id });
      return [
        `The worker: "${text.trim()}" And they do.`,
        `The doubt: ${doubt?.text}`,
        "A green check would have accepted the task. It is held for a person instead.",
      ].join("\n");
    },
  },
];
