import type { Command } from "commander";
import { fail, homeOf } from "../door.ts";

export function addServeCommands(program: Command): void {
  program
    .command("serve")
    .description("serve MCP on stdio")
    .option("--as <name>", "the agent that the client is", "orchestrator")
    .option("--role <role>", "its role")
    .option("--team <team>", "its team")
    .option("--tools <sets>", "comma-separated: controller, queue, team", "controller")
    .action(async ({ as: name, role, team, tools }, command: Command) => {
      const { serveStdio } = await import("../../mcp/stdio.ts");
      await serveStdio(homeOf(command), { name, role, team }, tools).catch((error) => fail(command, error));
      process.exit();
    });
}
