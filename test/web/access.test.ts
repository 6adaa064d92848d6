import { writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newYard } from "../support/yard.ts";
import { signedIn, startUi } from "./ui.ts";

const PARTS = [
  "outcome",
  "backstage",
  "follow-up",
  "events",
  "changes",
  "lines",
  "artifacts",
  "artifact",
  "download",
];
const READS = [
  ...["session", "live", "inbox", "tasks", "graph", "timeline", "usage", "tasks/a"].map(
    (path) => `/api/${path}`,
  ),
  ...PARTS.map((part) => `/api/tasks/a/${part}?run=1`),
  "/metrics",
];
const DEEDS = ["control", "approve", "park", "unpark"].map((path) => `/api/${path}`);
const ACCEPT = JSON.stringify({ action: "accept", id: "a", expected_run: 1 });

test("only a signed-in browser on the page's own origin reads or acts", async () => {
  const yard = newYard();
  const lead = await yard.connect();
  await lead.run("a", "Work");
  const ui = await startUi(yard);
  expect(ui.link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#\/sign-in\/[\w-]{32}$/);
  const signIn = (headers) => fetch(`${ui.url}/api/session`, { method: "POST", headers });
  for (const headers of [{}, { "X-Sign-In-Token": "wrong" }, { "X-Task-Queue-Secret": ui.token }])
    expect((await signIn(headers)).status).toBe(401);

  const page = await signedIn(ui);
  expect(page.setCookie).toMatch(/HttpOnly; SameSite=Strict/);
  expect((await signIn({ "X-Sign-In-Token": ui.token })).status, "a token works once").toBe(401);

  const strangers = [
    [{ cookie: "" }, 401],
    [{ cookie: `${page.cookie.split("=")[0]}=${ui.token}` }, 401],
    [{ origin: "https://example.com" }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
  ];
  for (const [headers, status] of strangers) {
    for (const path of READS) expect((await page.request(path, { headers })).status, path).toBe(status);
    for (const path of DEEDS)
      expect((await page.request(path, { method: "POST", headers, body: ACCEPT })).status, path).toBe(status);
  }
  const rebound = await new Promise((done) =>
    get(`${ui.url}/api/inbox`, { headers: { host: "example.com", cookie: page.cookie } }, done),
  );
  expect(rebound.resume().statusCode).toBe(403);
  expect((await lead.task("a")).state).toBe("completed");

  expect((await page.request("/api/control", { method: "POST", body: ACCEPT })).status).toBe(200);
  expect((await lead.query("get", "a")).history.at(-1)).toMatchObject({
    actor: "operator",
    action: "accept",
  });

  const { headers } = await fetch(ui.url);
  expect(headers.get("content-security-policy")).toMatch(
    /default-src 'none'; script-src 'self';.*trusted-types/,
  );
  expect((await fetch(`${ui.url}/assets/..%2f..%2fcli.js`)).status).toBe(404);

  const mistakes = [
    ["/api/tasks/nobody", 404, /no task nobody/],
    ["/api/tasks?state=dne", 400, /not a list of/],
    ["/api/tasks/a/events?run=x", 400, /run/],
    ["/api/tasks/a/events?run=7", 404, /no run 7/],
    ["/api/tasks/a/changes?run=0", 409, /at run 1, not 0/],
    ["/api/control", 400, /not JSON/, "{"],
    ["/api/approve", 400, /expected_run/, '{"id":"a"}'],
  ];
  for (const [path, status, error, body] of mistakes) {
    const response = await page.request(path, { method: body ? "POST" : "GET", body });
    expect([response.status, (await response.json()).error], path).toEqual([
      status,
      expect.stringMatching(error),
    ]);
  }
});

test("the command opens a browser with a link of its own, and stops cleanly under an open page", async () => {
  const yard = newYard();
  const browser = join(yard.root, "browser");
  writeFileSync(browser, `#!/bin/sh\necho "$1" > ${yard.note("opened")}\n`, { mode: 0o755 });
  const ui = await startUi(yard, ["ui"], { env: { BROWSER: browser } });
  const opened = await yard.noted("opened");
  await signedIn({ ...ui, token: opened.split("/").at(-1) });
  const page = await signedIn(ui);

  const taken = await yard.cli(["ui", "--no-open", "--port", new URL(ui.url).port]);
  expect([taken.exitCode, taken.stderr]).toEqual([1, expect.stringContaining("the port is in use")]);
  expect((await yard.cli(["ui", "--port", "http"])).exitCode).toBe(2);

  const live = await page.request("/api/live");
  ui.child.kill("SIGINT");
  expect(await live.text()).toContain("data: changed");
  const { exitCode, stderr } = await ui.child;
  expect(exitCode).toBe(0);
  expect(stderr).not.toContain(ui.token);
});

test("a worker cannot open the page", async () => {
  const yard = newYard();
  const refused = await yard.cli(["ui", "--no-open"], { env: { TASKYARD_RUN: "some-run" }, timeout: 60_000 });
  expect(refused).toMatchObject({
    exitCode: 1,
    stdout: "",
    stderr: expect.stringContaining("Only the operator"),
  });
});
