import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Command } from "commander";
import { messageOf } from "../../../core/refusal.ts";
import { shellWord } from "../../../core/text.ts";
import { VERSION } from "../../../core/version.ts";
import { entryPoint } from "../../../platform/detach.ts";
import { loadClient, loadStdioClient } from "../../../platform/mcp-client.ts";
import { realPath } from "../../../platform/paths.ts";
import { printJson, wantsJson } from "../door.ts";
import { cross, tick } from "../render/result.ts";
import { harmless, indent, lines, paint, paragraphs, print } from "../terminal.ts";
import { configWithCheat } from "./shop.ts";
import { type Call, type Reply, STEPS } from "./steps.ts";

/** By absolute paths, which hold in a checkout and in an installed package, whatever a client's PATH is. */
const [node = "", cli = ""] = entryPoint("cli");
const CLIENT_CONFIG = { mcpServers: { taskyard: { command: node, args: [cli, "serve"] } } };

/** The transport passes on only such variables as PATH, so none of ours can lead the server elsewhere. */
async function withServer(home: string, cwd: string, work: (call: Call) => Promise<void>): Promise<void> {
  const [{ Client }, { StdioClientTransport }] = await Promise.all([loadClient(), loadStdioClient()]);
  const client = new Client({ name: "taskyard-demo", version: VERSION });
  await client.connect(
    new StdioClientTransport({ command: node, args: [cli, "--home", home, "serve"], cwd }),
  );
  try {
    await work(
      async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent as Reply,
    );
  } finally {
    await client.close();
  }
}

function closing(home: string): string {
  const taskyard = basename(process.argv[1] ?? "") === "taskyard" ? "taskyard" : `node ${shellWord(cli)}`;
  return paragraphs(
    paint(["bold", "green"], "PASS"),
    lines(`Home: ${home}`, `Look around in it with: ${taskyard} --home ${shellWord(home)} list`),
    "The workers follow a script, so this proves Taskyard and nothing about a model.",
    lines(
      `To connect your own MCP client, run \`${taskyard} setup <client>\`, or give it this:`,
      JSON.stringify(CLIENT_CONFIG, null, 2),
    ),
  );
}

export async function demo(command: Command): Promise<void> {
  const tell = wantsJson(command) ? () => {} : print;
  const steps: { title: string; shows: string }[] = [];
  let home: string | undefined;
  try {
    const root = realPath(mkdtempSync(join(tmpdir(), "taskyard-demo-")));
    home = join(root, "home");
    mkdirSync(join(root, "work"));
    mkdirSync(home, { mode: 0o700 });
    writeFileSync(join(home, "config.yml"), configWithCheat(node));
    tell("A real MCP client drives the real server. The workers are scripts, which need no model.\n");
    await withServer(home, join(root, "work"), async (call) => {
      for (const { title, play } of STEPS) {
        const shows = await play(call, root);
        steps.push({ title, shows });
        tell(`${tick(paint("bold", `${steps.length}. ${title}`))}\n${indent(shows, "     ")}`);
      }
    });
    if (wantsJson(command)) printJson({ home, steps, client_config: CLIENT_CONFIG });
    else print(`\n${closing(home)}`);
  } catch (error) {
    process.exitCode = 1;
    const failed = `${STEPS[steps.length]?.title ?? "Closing"}: ${messageOf(error)}`;
    if (wantsJson(command)) print(JSON.stringify({ ok: false, error: failed, home, steps }));
    else
      print(
        lines(
          cross(harmless(failed)),
          "FAIL. `taskyard doctor` may find the cause.",
          home && `Home: ${home}`,
        ),
      );
  }
}
