import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { usageReport } from "../../src/core/index/usage-report.ts";
import { makeRepository } from "../support/git.ts";
import { SECRET, serveHttp } from "../support/http.ts";
import { kill, newYard, script } from "../support/yard.ts";
import { startUi } from "../web/ui.ts";
import { act, button, closed, openPage, saved, shows, test, visit } from "./chromium.ts";

const offers = (page) => expect.poll(() => page.locator(".actions button").allInnerTexts());
const writing = (value) => [{ sh: `printf 'const a = 1;\\nconst b = ${value};\\n' > sum.js` }];

test("a whole review by keyboard: read, comment, send back, accept, merge", async () => {
  const yard = newYard();
  makeRepository(yard.work, { "sum.js": "const a = 1;\nconst b = 2;\n" });
  const lead = await yard.connect();
  const check = "grep -q 'b = 4' sum.js || { echo b is not four; exit 1; }";
  await lead.run("sum", "Make b four", {
    isolation: "worktree",
    checks: [check],
    options: { runs: [writing(3), writing(4)] },
  });
  const page = await openPage((await startUi(yard)).link);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };

  await shows(page, "Evidence failed");
  expect(page.url(), "the token leaves the address").toMatch(/\/#\/$/);
  await press("j", "Enter");
  await shows(page, "b is not four", ".output");
  await shows(page, "const b = 2;", ".split .code.removed");
  await shows(page, "const b = 3;", ".split .code.added");
  await shows(page, "const", ".hljs-keyword");
  await offers(page).toEqual(["Discard", "Verify", "Accept anyway", "Send back"]);

  await press("j", "Tab", "Tab", "ArrowDown", "ArrowDown", "Enter");
  await page.locator(".comment textarea:focus").waitFor();
  await page.keyboard.type("Three is not four");
  await press("Control+Enter");
  await saved(page, "sum", "Three is not four");
  await page.reload();
  await shows(page, "Three is not four", ".comment");
  await press("s");
  await shows(page, "Include what went wrong", "dialog");
  await page.keyboard.type("Try again");
  await press("Control+Enter");
  const { prompt } = await yard.started("sum", 2);
  expect(prompt).toMatch(/^Try again\n\n.*b is not four.*\n\nsum\.js:2\n> const b = 3;\nThree is not four$/s);

  await shows(page, "const b = 4;", ".code.added");
  await offers(page).toContain("Accept");
  await closed(page);
  expect(await page.locator(".comment").count()).toBe(0);
  await press("a", "Control+Enter");
  await offers(page).toContain("Merge");
  await closed(page);
  await press("m", "Control+Enter");
  await shows(page, "Merged", ".task-title");
  expect(readFileSync(join(yard.work, "sum.js"), "utf8")).toContain("b = 4");
  await closed(page);
  await press("1");
  await shows(page, "Nothing needs you");
});

test("a page that shows an older run cannot accept the newer one", async () => {
  const yard = newYard();
  const lead = await yard.connect();
  await lead.run("a", script({ result: { text: "First answer" } }));
  const page = await openPage((await startUi(yard)).link);
  await visit(page, "tasks/a");
  await button(page, "Accept").click();

  await lead.control("continue", "a", 1, {
    request_id: "r",
    prompt: script({ result: { text: "Second answer" } }),
  });
  await lead.settled("a");
  await shows(page, "the task is now at run 2");
  await button(page.getByRole("dialog"), "Accept").click();
  await shows(page, "is at run 2, not 1", "dialog");
  expect(await lead.task("a")).toMatchObject({ state: "completed", run: 2 });

  await page.keyboard.press("Escape");
  await closed(page);
  await shows(page, "First answer");
  await offers(page).toEqual([]);
  await button(page, "Show run 2").click();
  await shows(page, "Second answer");
  await act(page, "Accept");
  await expect.poll(() => lead.task("a")).toMatchObject({ state: "accepted", run: 2 });
});

test("the page follows other processes, and says when it has lost the server", async () => {
  const yard = newYard();
  const ui = await startUi(yard);
  const page = await openPage(ui.link);
  await shows(page, "taskyard run --backend echo");
  const lead = await yard.connect();
  const say = (text) => ({ emit: { type: "progress", text } });
  await lead.submit("a", script(say("Step one"), { until: "go" }, say("Step two"), { until: "never" }));
  await page.locator(".card").click();
  await shows(page, "Step one", ".events");
  yard.release("go");
  await shows(page, "Step two", ".events");

  // A supervisor's death changes no record, and this tab asks for nothing by itself.
  await visit(page, "tasks/a?tab=brief");
  await shows(page, "Time limit");
  const { supervisor, pid } = await yard.started("a");
  for (const each of [supervisor, pid]) kill(each);
  await shows(page, "Unknown", ".task-title");
  await button(page, "Reconcile").click();
  await shows(page, "Step two", "dialog");
  await page.getByRole("radio", { name: "Failed" }).check();
  await page.locator("dialog textarea").fill("It was killed");
  await button(page.getByRole("dialog"), "Reconcile").click();
  await shows(page, "Failed", ".task-title");

  ui.child.kill("SIGTERM");
  await ui.child;
  await shows(page, "The connection to the server is lost");
  await shows(page, "Failed", ".task-title");
  const again = await startUi(yard, ["ui", "--no-open", "--port", new URL(ui.url).port]);
  await shows(page, "Sign in to Taskyard");
  await page.goto(again.link);
  await shows(page, "1 task cannot go on");
  await expect.poll(() => page.getByRole("alert").count()).toBe(0);
});

test("under serve --http the operator signs in with the secret, and has every other action", async () => {
  const yard = newYard();
  const lead = await yard.connect();
  await lead.submit("risky", script({ until: "never" }), { requires_approval: true, start: false });
  await lead.run("failing", "Work", { checks: ["false"] });
  await lead.run("limited", "Work", { backend: "echo", options: { fail: "usage_limit" } });
  const server = await serveHttp(yard);
  const page = await openPage(server.url);
  for (const [secret, answer] of [
    ["wrong", "That is not the control secret"],
    [SECRET, "echo is paused"],
  ]) {
    await page.getByLabel("Control secret").fill(secret);
    await page.keyboard.press("Enter");
    await shows(page, answer);
  }

  await page.keyboard.press("/");
  await page.locator("#search:focus").fill("ing");
  await page.getByRole("button", { name: "Completed" }).click();
  expect(page.url()).toMatch(/#\/tasks\?q=ing&state=completed$/);
  await page.reload();
  await expect.poll(() => page.locator(".card code").allInnerTexts()).toEqual(["failing"]);

  const steps = [
    ["risky", "Approve", "approved"],
    ["risky", "Park", "parked"],
    ["risky", "Unpark", "approved"],
    ["risky", "Start", "in-progress"],
    ["risky", "Cancel task", "cancelled"],
    ["risky", "Discard", "discarded"],
  ];
  for (const [id, action, state] of steps) {
    await visit(page, `tasks/${id}`);
    await act(page, action, `Because: ${action}`);
    await expect.poll(async () => (await lead.task(id)).state, { message: action }).toBe(state);
    await closed(page);
  }
  expect(server.log()).not.toContain(SECRET);
});

test("the usage page calls a cost a lower bound where a review reported none", async () => {
  const yard = newYard();
  const page = await openPage((await startUi(yard)).link);
  await shows(page, "No tasks yet");
  const run = { backend: "a", started: 0, usage: { cost_usd: 2 } };
  const reviews = [{ backend: "b", verdict: "approve", ended: 0 }];
  const report = usageReport([{ state: "completed", runs: [{ ...run, reviews }] }], { by: ["backend"] });
  await page.route("**/api/usage*", (route) => route.fulfill({ json: { ok: true, ...report } }));
  await visit(page, "usage");
  await expect.poll(() => page.locator(".figures").innerText()).toContain("≥ $2.00");
});
