import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { parse as parseJsonc } from "jsonc-parser";
import { getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../support/git.ts";
import { CLI, newYard, toolsOf } from "../support/yard.ts";

const SKILL = fs.readFileSync(new URL("../../examples/skill/SKILL.md", import.meta.url), "utf8");
const SERVER = [process.execPath, CLI, "serve"];
const APP_DATA = process.platform === "darwin" ? "Library/Application Support" : ".config";

const CLIENTS = {
  claude: { file: ".claude.json", section: "mcpServers", skills: ".claude/skills" },
  codex: { file: ".codex/config.toml", section: "mcp_servers" },
  gemini: { file: ".gemini/settings.json", section: "mcpServers" },
  opencode: { file: ".config/opencode/opencode.json", section: "mcp" },
  cursor: { file: ".cursor/mcp.json", section: "mcpServers" },
  vscode: { file: `${APP_DATA}/Code/User/mcp.json`, section: "servers" },
};

const argvOf = ({ command, args = [] }) => [command, args].flat();

/** A user with no client on PATH, and with `text` as this client's settings. */
function userOf(client, text = undefined) {
  const yard = newYard();
  const { file, section, skills = ".agents/skills" } = CLIENTS[client];
  const [home, bin] = [join(yard.root, "user"), join(yard.root, "clients")];
  for (const folder of [home, bin]) fs.mkdirSync(folder);
  if (text !== undefined) writeFiles(home, { [file]: text });
  const read = (path = file) => fs.readFileSync(join(home, path), "utf8");
  const settings = (path = file) => {
    const body = read(path).replace("\uFEFF", "");
    return client === "codex" ? getStaticTOMLValue(parseTOML(body)) : parseJsonc(body);
  };
  const cli = (args, env = {}) =>
    yard.cli(args, { env: { HOME: home, PATH: bin, TASKYARD_HOME: "", ...env } });
  return {
    yard,
    home,
    cli,
    read,
    settings,
    file: join(home, file),
    skill: join(home, skills, "taskyard/SKILL.md"),
    entry: (path = file) => settings(path)[section].taskyard,
    async setup(args = [], env = {}) {
      return JSON.parse((await cli(["setup", client, "--json", ...args], env)).stdout);
    },
    /** Installs a stand-in for the client's command, and returns the way to read its arguments. */
    install(name, rest = "") {
      const log = join(yard.root, "arguments");
      fs.writeFileSync(join(bin, name), `#!/bin/sh\nprintf '%s\\n' "$@" >> ${log}\n${rest}`, { mode: 0o755 });
      return () => (fs.existsSync(log) ? fs.readFileSync(log, "utf8").trimEnd().split("\n") : []);
    },
  };
}

test.each(Object.keys(CLIENTS))("%s: prints, registers, and repeats with no change", async (client) => {
  const user = userOf(client);
  const printed = await user.cli(["setup", client, "--print"]);
  expect(fs.readdirSync(user.home)).toEqual([]);

  expect(await user.setup()).toMatchObject({ ok: true, changed: true, file: user.file });
  expect(argvOf(user.entry())).toEqual(SERVER);
  expect(fs.readFileSync(user.skill, "utf8")).toBe(SKILL);
  const written = user.read();
  expect(printed.stdout).toContain(`${user.file}:\n\n${written}`);

  expect(await user.setup()).toMatchObject({ changed: false, skill: { outcome: "unchanged" } });
  expect(user.read()).toBe(written);
});

test("the registered command serves the named home, from anywhere and with no environment", async () => {
  const user = userOf("cursor");
  await user.setup(["--home", "it's a home"], { TASK_QUEUE_DIR: "shared" });
  const transport = new StdioClientTransport({
    ...user.entry(),
    env: { ...user.entry().env, PATH: "", HOME: user.home },
    cwd: user.home,
  });
  const client = new Client({ name: "test", version: "1" });
  onTestFinished(() => client.close());
  await client.connect(transport);
  expect(await toolsOf(client).run("a", "Hi.", { backend: "echo" })).toMatchObject({ state: "completed" });
  expect(fs.readdirSync(join(user.yard.work, "it's a home/runs"))).toHaveLength(1);
  expect(fs.readdirSync(join(user.yard.work, "shared")).filter((name) => name.endsWith(".yml"))).toHaveLength(
    1,
  );
});

test.each([
  ["claude", "claude", ["mcp", "add", "--scope", "user", "taskyard", "--", ...SERVER]],
  ["codex", "codex", ["mcp", "add", "taskyard", "--", ...SERVER]],
  ["gemini", "gemini", ["mcp", "add", "--scope", "user", "taskyard", process.execPath, "--", CLI, "serve"]],
  ["opencode", "opencode", ["mcp", "add", "taskyard", "--", ...SERVER]],
  [
    "vscode",
    "code",
    ["--add-mcp", JSON.stringify({ name: "taskyard", command: process.execPath, args: [CLI, "serve"] })],
  ],
])(
  "%s: its own command makes the entry, and is not run to print or to repeat",
  async (client, name, args) => {
    const user = userOf(client);
    const called = user.install(name);
    await user.setup(["--print"]);
    await user.setup();
    await user.setup(["--home", "/elsewhere"]);
    expect(called()).toEqual(args);
  },
);

test("a refusal by the client's command is passed on, and not worked around", async () => {
  const user = userOf("claude");
  user.install("claude", "echo 'Blocked by policy' >&2; exit 1");
  expect(await user.setup()).toMatchObject({
    ok: false,
    error: expect.stringContaining("Blocked by policy"),
  });
  expect(fs.readdirSync(user.home)).toEqual([]);
});

const JSONC = `// Mine.
{
\t"mcpServers": {
\t\t/* The first. */
\t\t"other": { "command": "café" } // Keep this here.
\t},
\t"theme": "dark"
}
`;
const TOML = `# Mine.
model = "café" # Keep this here.

[mcp_servers.other]
command = "other"
`;
const FORMS = {
  plain: (text) => text,
  "a BOM": (text) => `\uFEFF${text}`,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
};

test.each([
  ...Object.keys(FORMS).flatMap((form) => [
    ["gemini", form, JSONC],
    ["codex", form, TOML],
  ]),
])("%s with %s: every line of the user's stays", async (client, form, text) => {
  const before = FORMS[form](text);
  const user = userOf(client, before);
  const called = user.install(client);
  await user.setup();
  expect(argvOf(user.entry())).toEqual(SERVER);
  const lines = before.split("\n").filter((line) => line.trim());
  expect(user.read().split("\n")).toEqual(expect.arrayContaining(lines));
  expect(/(?<!\r)\n/.test(user.read())).toBe(form !== "CRLF");
  expect(called().length > 0).toBe(form === "plain");
});

test.each([
  ["cursor", ""],
  ["cursor", "\n// Nothing yet.\n"],
  ["cursor", "{}"],
  ["vscode", '{ "inputs": [], }'],
  ["codex", "# Nothing yet."],
  ["codex", 'mcp_servers.other.command = "a"'],
  ["codex", 'mcp_servers = { other = { command = "a" } }'],
  ["codex", "mcp_servers = {}"],
  ["codex", '[mcp_servers]\ntaskyard.command = "old" # Mine.\n[tui]\nmouse = true'],
  ["codex", 'mcp_servers.taskyard.command = "old"\n[tui]\nmouse = true'],
  ["codex", '[mcp_servers]\ntaskyard = { command = "old" }'],
  ["codex", '[mcp_servers.taskyard]\ncommand = "old"\n\n[mcp_servers.taskyard.env]\nA = "b"'],
  ["codex", 'text = """\n[mcp_servers.taskyard]\n"""\n[ mcp_servers . "taskyard" ] # Mine.'],
])("%s: adds to %j", async (client, text) => {
  const user = userOf(client, text);
  const rest = JSON.parse(JSON.stringify(user.settings() ?? {}), (_key, value) =>
    value === "old" ? undefined : value,
  );
  expect(await user.setup([], { TASK_QUEUE_DIR: "/queue" })).toMatchObject({ ok: true });
  expect(argvOf(user.entry())).toEqual(SERVER);
  expect(user.entry().env.TASK_QUEUE_DIR).toBe("/queue");
  expect(user.settings()).toMatchObject(rest);
  for (const comment of text.match(/(#|\/\/) .*/g) ?? []) expect(user.read()).toContain(comment);
});

test("an older entry gets the new command, and keeps what the user added to it", async () => {
  const user = userOf(
    "codex",
    `[mcp_servers.taskyard]
command = "/old/node" # Mine.
args = ["/old/cli.js", "serve", "--home", "/old/home", "--tools", "controller,queue"]
tool_timeout_sec = 99
env_vars = [
  "MINE", # For the checks.
]
`,
  );
  await user.setup([], { TASKYARD_HOME: "/new/home" });
  expect(user.entry()).toEqual({
    command: process.execPath,
    args: [CLI, "--home", "/new/home", "serve", "--tools", "controller,queue"],
    tool_timeout_sec: 99,
    env_vars: expect.arrayContaining(["MINE", "TASKYARD_RUN", "ANTHROPIC_API_KEY"]),
  });
  expect(user.read()).toMatch(/# Mine\..*# For the checks\./s);
});

test("gemini is told the names of the keys that are set, and never their values", async () => {
  const user = userOf(
    "gemini",
    '{"mcpServers":{"taskyard":{"trust":true,"env":{"OPENAI_API_KEY":"$MINE"}}}}',
  );
  await user.setup([], { ANTHROPIC_API_KEY: "dummy", OPENAI_API_KEY: "dummy" });
  expect(user.entry().env).toEqual({ ANTHROPIC_API_KEY: "$ANTHROPIC_API_KEY", OPENAI_API_KEY: "$MINE" });
  expect(user.entry().trust).toBe(true);
});

test("a store's address is not written, and the user is told", async () => {
  const user = userOf("cursor");
  const { notes } = await user.setup([], { TASKYARD_STORE: "postgres://me:s3cret@127.0.0.1/db" });
  expect(notes.join()).toContain("TASKYARD_STORE");
  expect(user.read() + notes.join()).not.toContain("s3cret");
});

test("a linked file stays a link, with its mode", async () => {
  const user = userOf("gemini");
  const called = user.install("gemini");
  writeFiles(user.home, { "dotfiles/gemini.json": "{}" });
  fs.chmodSync(join(user.home, "dotfiles/gemini.json"), 0o664);
  fs.mkdirSync(dirname(user.file));
  fs.symlinkSync("../dotfiles/gemini.json", user.file);
  await user.setup();
  expect(fs.lstatSync(user.file).isSymbolicLink()).toBe(true);
  expect(fs.statSync(user.file).mode & 0o777).toBe(0o664);
  expect(argvOf(user.entry("dotfiles/gemini.json"))).toEqual(SERVER);
  expect(called()).toEqual([]);
});

test.each([
  ["claude", "CLAUDE_CONFIG_DIR", "moved/.claude.json"],
  ["codex", "CODEX_HOME", "moved/config.toml"],
  ["gemini", "GEMINI_CLI_HOME", "moved/.gemini/settings.json"],
  ["opencode", "XDG_CONFIG_HOME", "moved/opencode/opencode.jsonc"],
])("%s: follows %s to %s", async (client, variable, file) => {
  const user = userOf(client);
  writeFiles(user.home, { [file]: "" });
  await user.setup([], { [variable]: join(user.home, "moved") });
  expect(argvOf(user.entry(file))).toEqual(SERVER);
});

test.each([
  ["claude", '{\n// A comment.\n"key": "s3cret"}', "line 2"],
  ["gemini", '{"key": "s3cret",\n}', "line 2"],
  ["cursor", '{"key": "s3cret"', "line 1"],
  ["cursor", "[]", "must hold an object"],
  ["cursor", '{"mcpServers": {}, "mcpServers": {}}', "twice"],
  ["cursor", '{"mcpServers": {"taskyard": {"url": "http://127.0.0.1:1/mcp"}}}', "reached by URL"],
  ["vscode", '{"servers": []}', "servers must be an object"],
  ["opencode", Buffer.from("\uFEFF{}", "utf16le"), "utf-8"],
  ["codex", "\nkey = = s3cret", "line 2"],
])("%s: leaves %j untouched, and names it", async (client, text, cause) => {
  const user = userOf(client, text);
  const called = user.install(client === "vscode" ? "code" : client);
  const { exitCode, stderr } = await user.cli(["setup", client]);
  expect(exitCode).toBe(1);
  expect(stderr).toContain(user.file);
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain("s3cret");
  expect(fs.readFileSync(user.file)).toEqual(Buffer.from(text));
  expect(called()).toEqual([]);
});

test("an earlier skill of ours is replaced, and one that the user edited is kept", async () => {
  const user = userOf("claude");
  const receipt = createHash("sha256").update("Earlier.").digest("hex");
  writeFiles(dirname(user.skill), { "SKILL.md": "Earlier.", ".installed-sha256": receipt });
  expect((await user.setup()).skill.outcome).toBe("written");
  fs.appendFileSync(user.skill, "My rule.");
  expect((await user.setup()).skill.outcome).toBe("kept");
  expect(fs.readFileSync(user.skill, "utf8")).toBe(`${SKILL}My rule.`);
});

test("a client's name is taken as people type it, and a wrong one gets the list", async () => {
  const { cli } = userOf("claude");
  for (const [typed, title] of [
    ["Claude-Code", "Claude Code"],
    ["code", "VS Code"],
    ["VS Code", "VS Code"],
  ])
    expect((await cli(["setup", typed, "--print"])).stdout).toContain(`${title} needs this`);
  expect(await cli(["setup", "emacs"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("claude, codex, gemini, opencode, cursor, vscode"),
  });
});
