import * as acp from "@agentclientprotocol/sdk";
import { sessionLost } from "../failures.ts";
import type { Job } from "../job.ts";
import { Failure, type McpServer, report } from "../protocol.ts";
import { messageOf } from "../text.ts";

export const AUTH_REQUIRED = acp.RequestError.authRequired().code;

const pairs = (record: Record<string, string> = {}) =>
  Object.entries(record).map(([name, value]) => ({ name, value }));

function offer(
  [name, server]: [string, McpServer],
  { mcpCapabilities }: acp.AgentCapabilities,
): acp.McpServer {
  if (!("url" in server))
    return { name, command: server.command, args: server.args ?? [], env: pairs(server.env) };
  if (mcpCapabilities?.http) return { type: "http", name, url: server.url, headers: pairs(server.headers) };
  throw new Failure("agent_error", `This agent cannot reach MCP servers over HTTP, such as "${name}".`);
}

/** Starts or resumes the job's session, on the job's model. */
export async function openSession(
  agent: acp.ClientContext,
  job: Job,
  can: acp.AgentCapabilities,
): Promise<string> {
  const place = {
    cwd: job.cwd,
    mcpServers: Object.entries(job.mcp_servers).map((entry) => offer(entry, can)),
  };
  const { sessionId, configOptions }: acp.NewSessionResponse = job.session_id
    ? await resume(agent, { ...place, sessionId: job.session_id }, can)
    : await agent.request("session/new", place);
  report.session(sessionId, job.session_state ?? undefined);
  if (job.model) await chooseModel(agent, sessionId, job.model, configOptions ?? []);
  return sessionId;
}

async function resume(agent: acp.ClientContext, params: acp.LoadSessionRequest, can: acp.AgentCapabilities) {
  const { sessionId } = params;
  const method = can.loadSession ? "session/load" : can.sessionCapabilities?.resume && "session/resume";
  if (!method) throw sessionLost(sessionId);
  try {
    const response = await agent.request(method, params);
    return { sessionId, configOptions: response?.configOptions };
  } catch (error) {
    // No code means "unknown session", so any refusal other than for a login is taken for that.
    throw error instanceof acp.RequestError && error.code !== AUTH_REQUIRED ? sessionLost(sessionId) : error;
  }
}

async function chooseModel(
  agent: acp.ClientContext,
  sessionId: string,
  model: string,
  options: acp.SessionConfigOption[],
) {
  const configId = options.find(({ category, id }) => category === "model" || id === "model")?.id;
  try {
    if (configId) await agent.request("session/set_config_option", { sessionId, configId, value: model });
    // The method that came before configuration options, which Gemini still uses.
    else await agent.request("session/set_model", { sessionId, modelId: model });
  } catch (error) {
    if (!(error instanceof acp.RequestError)) throw error;
    throw new Failure("bad_model", `The agent did not take the model "${model}": ${messageOf(error)}`);
  }
}
