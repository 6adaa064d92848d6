import type { Command } from "commander";

export function addQueueCommands(_program: Command): void {}
