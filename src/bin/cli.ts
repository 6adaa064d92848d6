import { Command, CommanderError } from "commander";
import { VERSION } from "../core/version.ts";
import { addMigrateCommands } from "../doors/cli/commands/migrate.ts";
import { addProjectCommands } from "../doors/cli/commands/project.ts";
import { addQueueCommands } from "../doors/cli/commands/queue.ts";
import { addRunnerCommands } from "../doors/cli/commands/runner.ts";
import { addServeCommands } from "../doors/cli/commands/serve.ts";
import { addTasksCommands } from "../doors/cli/commands/tasks.ts";
import { addTeamCommands } from "../doors/cli/commands/team.ts";
import { addToolsCommands } from "../doors/cli/commands/tools.ts";
import { addUiCommands } from "../doors/cli/commands/ui.ts";
import { addUpkeepCommands } from "../doors/cli/commands/upkeep.ts";
import { rememberPlace } from "../doors/cli/render/command-line.ts";
import { askSupervisor, isInsideSandbox, keepToWorkersCommands } from "../doors/cli/sandboxed.ts";
import { platformProblem } from "../platform/system.ts";

const WRONG_USAGE = 2;

const program = new Command("taskyard")
  .description("Hand work to coding-agent CLIs, and keep an account of it that can be trusted.")
  .version(VERSION)
  .option("--home <dir>", "where tasks are kept (default: $TASKYARD_HOME, else ~/.taskyard)")
  .option("--store <url>", "a PostgreSQL URL, or files (default: $TASKYARD_STORE, else store in config.yml)")
  .option("--json", "print the reply as JSON, and nothing else")
  .configureHelp({
    showGlobalOptions: true,
    // Nearly every command has options; saying so only widens the list.
    subcommandTerm: (command) => `${command.name()} ${command.usage().replace("[options]", "").trim()}`,
  })
  .addHelpText("after", "\nNew here? `taskyard demo` shows the whole workflow, and needs no model.")
  .hook("preAction", (root, command) => {
    rememberPlace(root.opts());
    // The URL may hold a password, and any user can read the list of processes.
    if (root.opts().store) process.title = "taskyard";
    return keepToWorkersCommands(command);
  })
  .exitOverride();

function addAllCommands(): void {
  program.commandsGroup("Begin in a repository:");
  addProjectCommands(program);
  addTasksCommands(program);
  program.commandsGroup("Serve:");
  addServeCommands(program);
  addUiCommands(program);
  program.commandsGroup("Queues, teams and more machines:");
  addQueueCommands(program);
  addTeamCommands(program);
  addRunnerCommands(program);
  addMigrateCommands(program);
  program.commandsGroup("Set up and look after:");
  addToolsCommands(program);
  addUpkeepCommands(program);
  program.helpCommand("help [command]", "explain a command");
}

// Every client waits for `serve` as it starts, and declaring the other commands takes a tenth of that time.
if (process.argv[2] === "serve") addServeCommands(program);
else addAllCommands();

/** Commander's own default command would also take in a mistyped one. */
function withDefaultCommand(args: string[]): string[] {
  const { operands, unknown } = program.parseOptions(args);
  const isNamed = operands.length > 0 || unknown.includes("--help") || unknown.includes("-h");
  return isNamed ? args : ["list", ...args];
}

// A reader that has seen enough, such as `head`, is no error.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

const problem = platformProblem();
if (problem) {
  process.stderr.write(`${problem}\n`);
  process.exit(1);
}

async function main(): Promise<void> {
  if (isInsideSandbox()) return askSupervisor(process.argv.slice(2));
  try {
    await program.parseAsync(withDefaultCommand(process.argv.slice(2)), { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  }
}

void main();
