import type { Command } from "commander";

export function addTasksCommands(_program: Command): void {}
