import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import type { Finding } from "../../../core/finding.ts";
import { fail, homeOf, printReply } from "../door.ts";
import { CLIENT_NAMES, type ClientName, clientNamed } from "../setup/names.ts";
import { toObject } from "../tasks/flags.ts";
import { addCompletionCommands } from "./completion.ts";

function parseClient(typed: string): ClientName {
  const name = clientNamed(typed);
  if (!name) throw new InvalidArgumentError(`Use one of ${CLIENT_NAMES.join(", ")}.`);
  return name;
}

async function report(command: Command, findings: Finding[]): Promise<void> {
  const { renderFindings } = await import("../setup/render.ts");
  const ok = findings.every(({ status }) => status !== "failed");
  if (!ok) process.exitCode = 1;
  printReply(command, { ok, findings }, () => renderFindings(findings));
}

async function setUp(name: ClientName, command: Command): Promise<void> {
  const [{ CLIENTS }, { plan, register, serverFor }, { renderPlan, renderRegistration }] = await Promise.all([
    import("../setup/clients.ts"),
    import("../setup/register.ts"),
    import("../setup/render.ts"),
  ]);
  const server = serverFor(homeOf(command), Boolean(command.optsWithGlobals().home));
  if (command.opts().print) printReply(command, plan(CLIENTS[name], server), renderPlan);
  else printReply(command, await register(CLIENTS[name], server), renderRegistration);
}

async function runDoctor(command: Command): Promise<void> {
  const [{ diagnose }, { checkRegistrations }] = await Promise.all([
    import("../../../features/upkeep/doctor/diagnose.ts"),
    import("../setup/register.ts"),
  ]);
  await report(command, [...(await diagnose(homeOf(command))), ...checkRegistrations()]);
}

async function runAdapterCheck(words: string[], command: Command): Promise<void> {
  const [{ checkAdapter }, { entryPoint }] = await Promise.all([
    import("../../../features/upkeep/adapter-check/check-adapter.ts"),
    import("../../../platform/detach.ts"),
  ]);
  const builtIn = entryPoint(`adapter-${words[0]}`);
  const argv = words.length === 1 && existsSync(builtIn[1]) ? builtIn : words;
  const { settings, model } = command.opts();
  await report(command, await checkAdapter(argv, { settings, model }));
}

export function addToolsCommands(program: Command): void {
  program
    .command("setup")
    .description("register the MCP server and the skill with a client")
    .argument("<client>", CLIENT_NAMES.join(", "), parseClient)
    .option("--print", "show what it would add, and change nothing")
    .action((name, _, command) => setUp(name, command).catch((error) => fail(command, error)));

  addCompletionCommands(program);

  program
    .command("doctor")
    .description("check the home, config, locks, git and backends, and say how to mend them")
    .action((_, command) => runDoctor(command).catch((error) => fail(command, error)));

  program
    .command("adapter")
    .description("tools for adapter authors")
    .command("check")
    .description("try an adapter against the protocol; a real model is called up to six times")
    .usage("[options] -- <command...>")
    .argument("<command...>", "the adapter's command line, or a built-in adapter's name")
    .option("--settings <json>", "the backend's settings", toObject)
    .option("--model <model>", "the model to ask for")
    .action((words, _, command) => runAdapterCheck(words, command).catch((error) => fail(command, error)));
}
