import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { uuidOf } from "../../src/core/ids.ts";
import { lookUntil } from "../../src/engine/wait.ts";
import { onBell, ringBell } from "../../src/supervisor/bell.ts";
import { isAlive, newYard, script } from "../support/yard.ts";

const HOUR_S = 3600;

test("a supervisor rings the bell for its task, and leaves no file of it", async () => {
  const yard = newYard();
  const heard = new Set();
  onTestFinished(onBell(yard.home, (uuid) => heard.add(uuid)));
  await (await yard.connect()).run("quick", "Nothing");
  const { supervisor } = await yard.started("quick");
  await expect.poll(() => isAlive(supervisor)).toBe(false);
  await expect.poll(() => [...heard]).toEqual([uuidOf("quick")]);
  expect(readdirSync(yard.home).filter((name) => name.includes("ended"))).toEqual([]);
});

test("the bell wakes a wait that hears nothing from the store, and would not look for an hour", async () => {
  const { home } = newYard();
  const context = { home: { path: home }, store: { watch: () => () => {} } };
  let looks = 0;
  const look = async () => (++looks > 1 ? "woken" : ringBell(home, "mine"));
  const options = { seconds: HOUR_S, pollMs: HOUR_S * 1000, matters: (uuid) => uuid === "mine" };
  expect(await lookUntil(context, look, options)).toBe("woken");
});

test("a supervisor whose home is deleted early in the run does not make it anew", async () => {
  // The grace outlasts the supervisor's first tending.
  const yard = newYard({ limits: { stop_grace_s: 2 } });
  const home = `${yard.root}/short-lived`;
  cpSync(yard.home, home, { recursive: true });
  const server = await yard.connect([], { env: { TASKYARD_HOME: home } });
  await server.submit("held", script({ deaf: true }, { until: "never" }));
  const { supervisor } = await yard.started("held");
  rmSync(home, { recursive: true, maxRetries: 5 });
  await expect.poll(() => isAlive(supervisor)).toBe(false);
  expect(existsSync(home)).toBe(false);
});
