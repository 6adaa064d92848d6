#!/usr/bin/env node
import { Command } from "commander";
import { locateHome } from "../controller/home.ts";

const program = new Command("taskyard").option("--home <dir>");
program
  .command("serve")
  .option("--as <name>", "", "orchestrator")
  .option("--role <role>")
  .option("--team <team>")
  .option("--tools <sets>", "", "controller")
  .action(async ({ as: name, role, team, tools }) => {
    const { serveStdio } = await import("../mcp/stdio.ts");
    await serveStdio(locateHome(program.opts().home), { name, role, team }, tools);
    process.exit(0);
  });
await program.parseAsync();
