// `taskyard serve --http` on a free port of a throw-away yard.
import { createHash } from "node:crypto";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished } from "vitest";
import { toolsOf } from "./yard.ts";

export const SECRET = "control-secret-for-tests";
export const tokenOf = (name) => `${name}-token-for-tests-only`;
export const digestOf = (token) => `sha256:${createHash("sha256").update(token).digest("hex")}`;

const suffixOf = (name) => name.toUpperCase().replaceAll("-", "_");

/** The server's variables. `clients` maps the name of a control API client to its scopes. */
export const credentialsFor = (agents, clients = {}) =>
  Object.fromEntries([
    ["TASK_QUEUE_API_SECRET", SECRET],
    ...agents.map((name) => [`TASK_QUEUE_TOKEN_${suffixOf(name)}`, tokenOf(name)]),
    ...Object.entries(clients).flatMap(([name, scopes]) => [
      [`TASK_QUEUE_CLIENT_${suffixOf(name)}`, digestOf(tokenOf(name))],
      [`TASK_QUEUE_CLIENT_SCOPES_${suffixOf(name)}`, scopes],
    ]),
  ]);

/** Waits until a server that was just spawned listens, and adds the ways to call it. */
export async function reach(child) {
  let log = "";
  let hasEnded = false;
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  child.then(() => {
    hasEnded = true;
  });
  const find = () => /Listening on (http:[^"]+)/.exec(log)?.[1];
  await expect.poll(() => hasEnded || find(), { interval: 20 }).toBeTruthy();
  if (!find()) throw new Error(`The server did not start: ${log}`);
  const url = find().replace("0.0.0.0", "127.0.0.1");

  async function request(method, path, body, headers = { "X-Task-Queue-Secret": SECRET }) {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const response = await fetch(url + path, { method, headers, body: text });
    return { status: response.status, body: await response.json() };
  }

  return {
    url,
    pid: child.pid,
    /** Its stderr so far. */
    log: () => log,
    /** The control API, with the secret unless `headers` are given. Answers `{ status, body }`. */
    get: (path, headers) => request("GET", path, undefined, headers),
    post: (path, body, headers) => request("POST", path, body, headers),
    /** An SDK client with that agent's token, and the methods of `toolsOf`. */
    async connect(name, { path = "/mcp", token = tokenOf(name) } = {}) {
      const requestInit = { headers: { Authorization: `Bearer ${token}` } };
      const client = new Client({ name: "test", version: "1" });
      await client.connect(new StreamableHTTPClientTransport(new URL(url + path), { requestInit }));
      onTestFinished(() => client.close());
      return toolsOf(client);
    },
    /** Answers with `exitCode`, `stdout` and `stderr`. */
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      const { exitCode, stdout, stderr } = await child;
      return { exitCode, stdout, stderr };
    },
  };
}

/** Call it inside a test; the server ends with the yard. */
export const serveHttp = (yard, { agents = ["planner", "builder"], clients, args = [], env } = {}) =>
  reach(
    yard.cli(["serve", "--http", "--port", "0", ...args], {
      env: { ...credentialsFor(agents, clients), ...env },
    }),
  );
