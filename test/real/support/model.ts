// Stand-ins for a model's API, on loopback. Each ends with the test that started it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type RequestListener, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { tempDir } from "../../adapters/support/run-adapter.ts";
import { STOCK_FIXTURES } from "../fixtures.ts";
import { TOOLS_BIN } from "./tools.ts";

export async function listen(handler: RequestListener): Promise<string> {
  const server = createServer(handler).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function startAimock(fixtures: object[]): Promise<string> {
  const file = join(tempDir(), "fixtures.json");
  writeFileSync(file, JSON.stringify({ fixtures }));
  const args = [join(TOOLS_BIN, "llmock"), "--host", "127.0.0.1", "--port", "0", "--fixtures", file];
  const mock = spawn(process.execPath, args, { env: {}, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void mock.kill("SIGKILL"));
  for await (const line of createInterface(mock.stdout)) {
    const url = /listening.*(http:\S+)/.exec(line)?.[1];
    if (!url) continue;
    mock.stdout.resume();
    return url;
  }
  throw new Error(`The mock model in ${TOOLS_BIN} did not start. Run these tests with "npm run test:real".`);
}

/** Codex wants a call to an MCP tool to name the server apart, which the mock's fixtures cannot express. */
const withNamespaces = (reply: string) =>
  reply.replace(/"name":"(mcp__[\w-]+?)__([\w-]+)"/g, '"namespace":"$1","name":"$2"');

/**
 * A mock model that tries `fixtures` before the stock ones. `journal` grows by the path and body of each request.
 * It is kept here, in front of the mock, whose own journal drops bodies as large as an agent's. So a test
 * must not block the event loop (spawnSync, execFileSync) while a CLI talks to the model.
 */
export async function startModel(fixtures: object[] = []) {
  const mock = await startAimock([...fixtures, ...STOCK_FIXTURES]);
  const journal: string[] = [];
  const url = await listen(async (incoming, outgoing) => {
    const body = await text(incoming).catch(() => "");
    if (body) journal.push(`${incoming.url} ${body}`);
    const { method, headers } = incoming;
    request(mock + incoming.url, { method, headers }, async (answer) => {
      const reply = await text(answer).catch(() => "");
      const { "content-length": _, ...kept } = answer.headers;
      outgoing.writeHead(answer.statusCode ?? 502, kept);
      outgoing.end(incoming.url?.endsWith("/responses") ? withNamespaces(reply) : reply);
    })
      .on("error", () => outgoing.destroy())
      .end(body);
  });
  return { url, journal };
}

/** Each vendor's answer to a subscription that is used up, by the path of its API. */
function refusal(path: string, resetsAt: number) {
  if (path.includes("/messages")) {
    const unified = { status: "rejected", reset: resetsAt, "representative-claim": "five_hour" };
    const headers = Object.entries(unified).map(([name, value]) => [
      `anthropic-ratelimit-unified-${name}`,
      value,
    ]);
    return { headers: Object.fromEntries(headers), error: { type: "rate_limit_error", message: "Used up." } };
  }
  if (path.endsWith("/responses")) return { error: { type: "usage_limit_reached", resets_at: resetsAt } };
  if (path.endsWith("/chat/completions")) {
    return {
      headers: { "retry-after": Math.ceil(resetsAt - Date.now() / 1000) },
      error: { message: "Usage limit." },
    };
  }
  const quota = {
    "@type": "type.googleapis.com/google.rpc.QuotaFailure",
    violations: [{ quotaId: "RequestsPerDay" }],
  };
  return { error: { code: 429, message: "Quota exceeded.", details: [quota] } };
}

/** Refuses every request with 429, as a subscription does that is used up until `resetsAt`. */
export async function startUsageLimit(resetsAt: Date) {
  const url = await listen((incoming, outgoing) => {
    const { headers, error } = refusal(incoming.url ?? "", Math.floor(resetsAt.getTime() / 1000));
    incoming.resume();
    outgoing
      .writeHead(429, { "content-type": "application/json", ...headers })
      .end(JSON.stringify({ error }));
  });
  return { url };
}
