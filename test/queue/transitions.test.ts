// Every status, action and kind of caller: agents over MCP, the operator over the control API.
import { expect, test } from "vitest";
import { serveHttp } from "../support/http.ts";
import { newYard } from "../support/yard.ts";
import { plant, recordOf, textOf } from "./support.ts";

const OPEN = ["submitted", "pending-approval", "approved", "in-progress", "parked", "routing-failed"];
const VALID = [...OPEN, "completed", "failed", "cancelled"];
const UNKNOWN = ["complete", undefined];
const UNPARKED = OPEN.filter((status) => status !== "parked");
const STANDARD = { approved: ["submitted", "pending-approval"], cancelled: OPEN, parked: UNPARKED };
const UPDATES = {
  "in-progress": ["approved"],
  completed: ["in-progress"],
  failed: ["submitted", "pending-approval", "approved", "in-progress"],
};
const TOOLS = { status: "set_task_status" };

/** `from` gives, for each caller, the statuses from which the action works. */
const ACTIONS = [
  ...VALID.map((to) => ({
    route: "update",
    args: { status: to },
    to,
    from: { operator: UPDATES[to], target: UPDATES[to] },
  })),
  ...VALID.flatMap((to) =>
    [{ note: "why" }, { allow_override: true, note: " " }].map((args) => ({
      route: "status",
      args: { status: to, ...args },
      to,
      from: { operator: STANDARD[to] },
    })),
  ),
  ...VALID.map((to) => ({
    route: "status",
    args: { status: to, allow_override: true, note: "why" },
    to,
    from: { operator: [...UNKNOWN, ...(OPEN.includes(to) ? OPEN : (STANDARD[to] ?? []))] },
  })),
  { route: "cancel", to: "cancelled", from: { operator: OPEN } },
  { route: "park", to: "parked", from: { operator: UNPARKED, target: ["approved", "in-progress"] } },
  { route: "unpark", to: "approved", from: { operator: ["parked"], target: ["parked"] } },
  ...VALID.map((to) => ({
    route: "unpark",
    args: { status: to },
    to,
    from: {
      operator: OPEN.includes(to) || to === "cancelled" ? ["parked"] : [],
      target: to === "approved" ? ["parked"] : [],
    },
  })),
  {
    route: "amend",
    args: { amendment: "More" },
    from: { operator: [...OPEN, ...UNKNOWN], source: [...OPEN, ...UNKNOWN] },
  },
];

function expectedAfter(status, { route, to = status }, actor) {
  const isOverride =
    ["status", "unpark"].includes(route) &&
    !(route === "status" || to === "cancelled" ? STANDARD[to] : [])?.includes(status);
  return {
    status: to,
    parked_from: to !== "parked" ? undefined : status === "parked" ? "approved" : (status ?? ""),
    completed_by: VALID.includes(to) && !OPEN.includes(to) ? actor : undefined,
    entries: [
      [
        to ?? "",
        actor,
        isOverride || undefined,
        route === "status" && UNKNOWN.includes(status) ? (status ?? "") : undefined,
      ],
    ],
  };
}

const summaryOf = ({ status, parked_from, result, history }) => ({
  status,
  parked_from,
  completed_by: result?.completed_by ?? undefined,
  entries: history
    .slice(1)
    .map(({ status, actor, override, repaired_from }) => [status, actor, override, repaired_from]),
});

async function doorOf(server, caller) {
  if (caller === "operator")
    return async (id, { route, args = {} }) => (await server.post(`/tasks/${id}/${route}`, args)).body;
  const { call } = await server.connect(caller);
  return (task_id, { route, args }) => call(TOOLS[route] ?? `${route}_task`, { task_id, ...args });
}

test("the table of transitions holds for every caller", async () => {
  const yard = newYard({ queue: { agents_may_park: true } });
  const agents = ["target", "source", "orchestrator"];
  const server = await serveHttp(yard, { agents });
  const parties = { source_agent: "source", target_agent: "target" };
  const walks = ["operator", ...agents].map(async (caller) => {
    const send = await doorOf(server, caller);
    const id = plant(yard);
    for (const status of [...VALID, ...UNKNOWN]) {
      const parked_from = status === "parked" ? "approved" : undefined;
      const reset = () =>
        plant(yard, { id, ...parties, status, parked_from, history: [{ status, actor: "target" }] });
      let before = textOf(yard, reset());
      for (const action of ACTIONS) {
        const label = `${caller} ${action.route} ${JSON.stringify(action.args)} from ${status}`;
        const isAllowed = action.from[caller]?.includes(status) ?? false;
        expect((await send(id, action)).ok, label).toBe(isAllowed);
        if (!isAllowed) expect(textOf(yard, id), label).toBe(before);
        else {
          expect(summaryOf(recordOf(yard, id)), label).toEqual(expectedAfter(status, action, caller));
          before = textOf(yard, reset());
        }
      }
    }
  });
  await Promise.all(walks);
});

test("an agent cannot lift the operator's pause, and the operator can take a claim back", async () => {
  const yard = newYard({ queue: { agents_may_park: true } });
  const server = await serveHttp(yard);
  const { call } = await server.connect("builder");
  const task_id = plant(yard, { status: "approved" });
  const operate = async (route, body = {}) => (await server.post(`/tasks/${task_id}/${route}`, body)).body;
  const override = (status) => operate("status", { status, allow_override: true, note: "why" });

  await call("update_task", { task_id, status: "in-progress" });
  await call("park_task", { task_id });
  await operate("amend", { amendment: "More" });
  expect((await call("unpark_task", { task_id })).ok).toBe(true);
  await call("park_task", { task_id });
  await override("parked");
  expect((await call("unpark_task", { task_id })).error).toMatch(/did not park/);

  expect((await override("approved")).notice).toMatch(/cannot stop/);
  expect((await operate("update", { status: "in-progress", on_behalf_of: "planner" })).error).toMatch(
    /on_behalf_of/,
  );
  await operate("update", { status: "in-progress", on_behalf_of: "builder" });
  expect(recordOf(yard, task_id).history.at(-1)).toMatchObject({
    actor: "operator",
    on_behalf_of: "builder",
  });
  expect(await call("update_task", { task_id, status: "completed" })).toEqual({ ok: true, task_id });
  expect(recordOf(yard, task_id).taskyard.runs.map(({ outcome }) => outcome)).toEqual([
    "cancelled",
    "completed",
  ]);
});
