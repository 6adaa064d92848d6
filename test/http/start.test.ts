import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { credentialsFor, reach, SECRET, serveHttp, tokenOf } from "../support/http.ts";
import { newYard } from "../support/yard.ts";

const HTTP = ["serve", "--http"];

test("a start that cannot work is refused, with its cause and no secret", async () => {
  const yard = newYard();
  const busy = new URL((await serveHttp(yard)).url).port;
  const missing = join(yard.root, "no-queue");
  const usual = { ...credentialsFor(["planner"]), MCP_PORT: "0" };
  async function refused(args, env, exitCode, cause) {
    const ended = await yard.cli(args, { env: { ...usual, ...env }, stdin: "ignore", timeout: 30_000 });
    expect(ended).toMatchObject({ exitCode, stdout: "", stderr: expect.stringMatching(cause) });
    expect(ended.stderr).not.toMatch(/for-tests|\n +at /);
  }
  for (const row of [
    [HTTP, { TASK_QUEUE_TOKEN_PLANNER: undefined }, 1, /taskyard token NAME/],
    [HTTP, { TASK_QUEUE_TOKEN_BUILDER: tokenOf("planner") }, 1, /share one token/],
    [HTTP, { TASK_QUEUE_DIR: missing, TASKYARD_HOME: undefined }, 1, /no-queue, which is not a directory/],
    [HTTP, { TASKYARD_RUN: "any" }, 1, /A worker cannot serve/],
    [HTTP, { MCP_PORT: "65536" }, 1, /MCP_PORT must be a number/],
    [[...HTTP, "--port", busy], {}, 1, /the port is in use/],
    [[...HTTP, "--public-url", "tasks.test"], {}, 1, /--public-url must be a URL/],
    [[...HTTP, "--tools", "queues"], {}, 1, /--tools.*controller, queue, team/],
    [[...HTTP, "--dispatch"], { DISPATCHER_MAX_RUN_SECONDS: "6h" }, 1, /RUN_SECONDS must be a whole number/],
    [[...HTTP, "--as", "planner"], {}, 2, /--as .* cannot be used with/],
    [["serve", "--dispatch"], {}, 2, /need --http/],
    [["serve", "--as", "Operator"], {}, 1, /reserved/],
    [["serve", "--as", "../alice"], {}, 1, /must be 1 to 64/],
    [["serve", "--tools", "controller,teams"], {}, 1, /--tools.*controller, queue, team/],
    [["token", "operator"], {}, 1, /reserved/],
    [["token", "Doc_Health"], {}, 1, /Use "doc-health"/],
    [["token", "bot", "--scopes", "write"], {}, 1, /read, operator-write/],
  ])
    await refused(...row);
  expect(existsSync(missing)).toBe(false);

  writeFileSync(join(yard.home, "config.yml"), "agent: {}");
  await refused(HTTP, {}, 1, /config\.yml.*did you mean "agents"/);
});

test("what `token` prints opens a server that is set up by its variables alone", async () => {
  const yard = newYard();
  const printed = (await yard.cli(["token", "doc-health"])).stdout;
  const [, variable, token] = /^(\w+)=(\w{64})$/m.exec(printed);
  expect(printed).toContain(`http://127.0.0.1:8485/mcp -H "Authorization: Bearer ${token}"`);
  const bot = JSON.parse((await yard.cli(["--json", "token", "bot", "--scopes", "read"])).stdout);
  expect(JSON.stringify(bot.server)).not.toContain(bot.token);

  const env = { [variable]: token, ...bot.server, MCP_HOST: "localhost", MCP_PORT: "0" };
  const server = await reach(yard.cli([...HTTP, "--tools", "team"], { env }));
  expect(server.url).toMatch(/^http:\/\/localhost:(?!8485)/);
  const agent = await server.connect("doc-health", { token });
  expect(await agent.call("whoami")).toMatchObject({ identity: { name: "doc-health" } });
  expect(await agent.call("agent_backends")).toMatchObject({ code: "invalid_input" });
  expect((await server.get("/queue/summary", bot.client.headers)).status).toBe(200);
  // No secret is set, so none is right.
  for (const secret of ["", SECRET])
    expect((await server.get("/queue/summary", { "X-Task-Queue-Secret": secret })).status).toBe(401);
  expect(await server.stop("SIGINT")).toMatchObject({ exitCode: 0 });
});
