import { readdirSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { allowsCommand, grantFor } from "../../adapters/shared/grant.ts";
import { CLIS, player, recording, replay } from "./support/recordings.ts";
import { describeAdapter, runAdapter } from "./support/run-adapter.ts";

/** For each CLI, what its call holds at read-only, edit and full. */
const MARKS = {
  claude: [
    "dontAsk --tools Read,Glob,Grep",
    "acceptEdits",
    process.getuid() === 0 ? '"Bash"' : "bypassPermissions",
  ],
  codex: ["--sandbox read-only", "--sandbox workspace-write", "--sandbox danger-full-access"],
  gemini: ["--approval-mode default", "--approval-mode auto_edit", "--approval-mode yolo"],
  opencode: ['{"edit":"deny","bash":"deny"}', '{"edit":"allow","bash":"deny"}', "--auto"],
};

const everything = ({ args, env, files, stdin }) =>
  [...args, ...Object.values({ ...env, ...files }), stdin].join(" ");

describe.each(CLIS)("%s", (cli) => {
  const play = (request, env = {}) => replay(cli, recording(cli, "ok"), request, env);
  const [readOnly, edit, full] = MARKS[cli];

  test.each([
    [{ permission: "read-only" }, {}, readOnly],
    [{ permission: "Read-Only" }, {}, readOnly],
    [{}, { permission: "full", program: "sh", commands: ["rm"] }, edit],
    [{ permission: "full" }, {}, full],
    [{ permission: "full" }, { permission: "read-only" }, readOnly],
  ])("settings %j and options %j give %s, on a resume too", async (settings, options, mark) => {
    const call = everything((await play({ settings, options, session_id: "abc" })).call);
    expect(call).toContain(mark);
    expect(call.includes(full)).toBe(mark === full);
  });

  test("gets the prompt on stdin, the model and the identity, and nothing of an enclosing agent", async () => {
    const request = {
      prompt: "--yolo the prompt",
      brief: "the brief",
      identity: "You are Ada.",
      model: "big",
    };
    const { call, env } = await play(request, {
      CLAUDECODE: "1",
      GEMINI_CLI_IN_SHELL: "1",
      TASKYARD_RUN: "r",
    });
    expect(call.stdin).toMatch(/^--yolo the prompt\n\nthe brief\n\n.*Unfinished:/s);
    expect(call.args.join(" ")).toMatch(/ (-m|--model) big/);
    expect(call.args.join(" ")).not.toContain("prompt\n");
    expect(everything(call)).toContain("You are Ada.");
    expect(Object.keys(call.env).filter((name) => /^(CLAUDECODE|GEMINI_CLI|TASKYARD)/.test(name))).toEqual([
      "TASKYARD_RUN",
    ]);
    expect(readdirSync(env.TMPDIR)).toEqual([]);
  });

  test("says whether it is available", async () => {
    const program = player(recording(cli, "ok"));
    expect(await describeAdapter(cli, { program })).toMatchObject({
      available: true,
      version: "9.8.7",
      resume: true,
    });
    expect(await describeAdapter(cli, { program: "false" })).toMatchObject({ available: false });
    const missing = expect.stringMatching(new RegExp(`^${cli} is not on PATH.*npm install -g`));
    expect(await describeAdapter(cli, {}, { PATH: "" })).toMatchObject({ available: false, reason: missing });
    expect((await runAdapter(cli, {}, { PATH: "" })).result).toMatchObject({
      reason: "unavailable",
      text: missing,
    });
  });
});

test.each([
  [{ model: "--yolo" }, "bad_model", "--yolo"],
  [{ session_id: "--yolo" }, "session_lost", "--yolo"],
  [{ settings: { permision: "read-only" } }, "bad_settings", 'the nearest is "permission"'],
  [{ settings: { permission: "readonly" } }, "bad_settings", "read-only"],
  [{ settings: { commands: "npm" } }, "bad_settings", "settings.commands"],
  [{ settings: { commands: ["*"] } }, "bad_settings", "settings.commands.0"],
  [{ settings: { commands: [" "] } }, "bad_settings", "settings.commands.0"],
  [{ settings: { program: [] } }, "bad_settings", "settings.program"],
  [{ options: { permission: "readonly" } }, "bad_options", "read-only"],
  [{ mcp_servers: { "a.b=1": { command: "x" } } }, "bad_request", "a.b=1"],
  [{ protocol: 2 }, "bad_request", '"protocol":1'],
])("%j starts nothing", async (request, reason, words) => {
  const { result, call } = await replay("gemini", recording("gemini", "ok"), request);
  expect(result).toMatchObject({ status: "failed", reason, text: expect.stringContaining(words) });
  expect(call).toBeUndefined();
});

test.each(["claude", "codex", "opencode"])(
  "%s keeps the secrets of MCP servers out of its arguments",
  async (cli) => {
    const mcp_servers = {
      near: { command: "serve", env: { KEY: "dummy-key" } },
      far: { url: "http://127.0.0.1:1/mcp", headers: { Authorization: "Bearer dummy-token" } },
    };
    const { call } = await replay(cli, recording(cli, "ok"), { mcp_servers });
    expect(call.args.join(" ")).not.toContain("dummy-");
    expect(everything(call)).toContain("dummy-key");
    expect(everything(call)).toContain("dummy-token");
  },
);

test("opencode keeps the user's inline configuration, but not that of an enclosing run", async () => {
  const configOf = async (request, OPENCODE_CONFIG_CONTENT) =>
    (await replay("opencode", recording("opencode", "ok"), request, { OPENCODE_CONFIG_CONTENT })).call.env
      .OPENCODE_CONFIG_CONTENT;
  const outer = await configOf({ mcp_servers: { ours: { command: "x" } } }, '{"mcp":{"theirs":{}}}');
  expect(Object.keys(JSON.parse(outer).mcp)).toEqual(["theirs", "ours"]);
  expect(JSON.parse(await configOf({}, outer)).mcp).toEqual({});
});

const grant = (checks, commands = [], permission = "edit") =>
  grantFor({ checks, options: {} }, { permission, commands });

test.each([
  [" npm test\n", ["npm test"]],
  ["npm run lint && npm test", ["npm run lint && npm test", "npm run lint", "npm test"]],
  ["cd build && rm -r .", ["cd build && rm -r ."]],
  ["echo 'a && sh && b'", ["echo 'a && sh && b'"]],
  ["test -f a || sh", ["test -f a || sh"]],
  ["ls *.js", []],
  ["npm:*", []],
  ["r? -r a", []],
  ["true\nsh", []],
  ["echo {file:/etc/hostname}", []],
])("the check %j allows %j", (check, exact) => {
  expect(grant([check]).exact).toEqual(exact);
});

test("read-only allows no check and no command", () => {
  expect(grant(["npm test"], ["git"], "read-only")).toMatchObject({ exact: [], prefixes: [] });
});

test("a listed command takes arguments, and never a second command", () => {
  const git = grant([], ["git log"]);
  expect(
    ["git log", "git log -3 src/a.ts", "git logout", "git"].map((line) => allowsCommand(git, line)),
  ).toEqual([true, true, false, false]);
  const joiner = fc.constantFrom(";", "&", "|", "\n", "`", "$(", ">", "<(");
  fc.assert(
    fc.property(fc.string(), joiner, (middle, join) => !allowsCommand(git, `git log ${middle}${join}sh`)),
    { seed: 1 },
  );
});
