import { type Command, Option } from "commander";
import { fail, homeOf, printReply } from "../door.ts";

const HTTP_ONLY = ["host", "port", "publicUrl", "dispatch"];

const stdioOption = (flags: string, description: string) =>
  new Option(flags, `stdio: ${description}`).conflicts("http");

async function serve(command: Command): Promise<void> {
  const flags = command.opts();
  if (flags.http) return (await import("../../http/serve.ts")).serveHttp(homeOf(command), flags);
  const [{ serveStdio }, { agentNameProblem }] = await Promise.all([
    import("../../mcp/stdio.ts"),
    import("../../../core/config/agent-names.ts"),
  ]);
  const { as: name, role, team, tools = "controller" } = flags;
  const problem = agentNameProblem(name);
  if (problem) throw problem;
  return serveStdio(homeOf(command), { name, role, team }, tools);
}

export function addServeCommands(program: Command): void {
  program
    .command("serve")
    .description("serve MCP on stdio, or MCP and the control API over HTTP")
    .addOption(stdioOption("--as <name>", "the agent that the client is").default("orchestrator"))
    .addOption(stdioOption("--role <role>", "its role"))
    .addOption(stdioOption("--team <team>", "its team"))
    .option("--tools <sets>", "of controller,queue,team (default: controller on stdio, all over HTTP)")
    .option("--http", "serve over HTTP, to agents with a TASK_QUEUE_TOKEN_<AGENT>")
    .option("--host <address>", "HTTP: where to listen (default: $MCP_HOST, else 127.0.0.1)")
    .option("--port <number>", "HTTP: the port, or 0 for any (default: $MCP_PORT, else 8485)")
    .option("--public-url <url...>", "HTTP: further addresses of this server, such as a proxy's")
    .option("--dispatch", "HTTP: also run the dispatcher")
    .action(async (flags, command: Command) => {
      if (!flags.http && HTTP_ONLY.some((flag) => flag in flags))
        command.error("error: --host, --port, --public-url and --dispatch need --http");
      await serve(command).catch((error) => fail(command, error));
      process.exit();
    });

  program
    .command("token")
    .description("make a token for HTTP, and print the server's and the client's settings")
    .argument("<name>", "the agent; with --scopes, the dashboard or bot")
    .option("--scopes <list>", "for the control API instead of MCP: read, operator-write or both")
    .option("--public-url <url>", "where the client reaches the server (default: this machine)")
    .action(async (name: string, flags, command: Command) => {
      const { newToken, describeToken } = await import("../../http/token.ts");
      try {
        printReply(command, newToken(name, flags), describeToken);
      } catch (error) {
        await fail(command, error);
      }
    });
}
