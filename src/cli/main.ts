#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { VERSION } from "../core/version.ts";
import { platformProblem } from "../platform/libc.ts";
import { addMigrateCommands } from "./commands/migrate.ts";
import { addQueueCommands } from "./commands/queue.ts";
import { addRunnerCommands } from "./commands/runner.ts";
import { addServeCommands } from "./commands/serve.ts";
import { addTasksCommands } from "./commands/tasks.ts";
import { addTeamCommands } from "./commands/team.ts";
import { addToolsCommands } from "./commands/tools.ts";
import { addUiCommands } from "./commands/ui.ts";

const WRONG_USAGE = 2;

const program = new Command("taskyard")
  .description("Hand work to coding-agent CLIs, and keep an account of it that can be trusted.")
  .version(VERSION)
  .option("--home <dir>", "where tasks are kept (default: $TASKYARD_HOME, else ~/.taskyard)")
  .option("--json", "print the reply as JSON, and nothing else")
  .exitOverride();

addTasksCommands(program);
addServeCommands(program);
addQueueCommands(program);
addTeamCommands(program);
addUiCommands(program);
addRunnerCommands(program);
addMigrateCommands(program);
addToolsCommands(program);

const problem = platformProblem();
if (problem) {
  process.stderr.write(`${problem}\n`);
  process.exit(1);
}

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
}
