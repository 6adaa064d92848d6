// An ACP agent for tests. If a prompt's first line is JSON, it says what to do:
// {ask: toolCall}, {did: toolCall}, {error}, {stopReason}, {exit: status} or {wait: true}.
import { writeFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const SESSION = "session-1";
const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({
  kind,
  name: kind,
  optionId: kind,
}));
const configOptions = [
  { id: "llm", name: "LLM", category: "model", type: "select", currentValue: "a", options: [] },
];

let model = "default";
let costUsd = 0.25;
let onCancel = () => {};

const tell = (client, update) => client.notify("session/update", { sessionId: SESSION, update });
const say = (client, text) =>
  tell(client, { sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

async function prompt({ params, client }) {
  const { text } = params.prompt[0];
  const script = text.startsWith("{") ? JSON.parse(text.split("\n")[0]) : {};
  const call = { toolCallId: "1", title: "a call", ...(script.ask ?? script.did) };
  if (script.error) throw new acp.RequestError(script.error.code, script.error.message);
  if (script.exit !== undefined) process.exit(script.exit);
  if (script.wait) {
    writeFileSync("waiting", "");
    await new Promise((resolve) => {
      onCancel = resolve;
    });
    await say(client, "Stopped on request.");
    return { stopReason: "cancelled" };
  }
  if (script.did) await tell(client, { sessionUpdate: "tool_call", status: "completed", ...call });
  if (script.ask) {
    await say(client, "Let me try.");
    await tell(client, { sessionUpdate: "tool_call", ...call });
    const toolCall = { toolCallId: call.toolCallId };
    const { outcome } = await client.request("session/request_permission", {
      sessionId: SESSION,
      toolCall,
      options,
    });
    await say(client, outcome.optionId);
  } else {
    await say(client, `${model} heard: `);
    await say(client, text.split("\n")[0]);
  }
  await tell(client, {
    sessionUpdate: "usage_update",
    used: 1,
    size: 9,
    cost: { amount: costUsd, currency: "USD" },
  });
  return {
    stopReason: script.stopReason ?? "end_turn",
    usage: { inputTokens: 7, outputTokens: 3, totalTokens: 10 },
  };
}

acp
  .agent({ name: "fake" })
  .onRequest("initialize", () => ({
    protocolVersion: 1,
    agentInfo: { name: "fake", version: "4.5.6" },
    agentCapabilities: { loadSession: !process.argv.includes("--forgetful") },
    authMethods: [{ id: "login", name: "Log in", description: "Run fake login" }],
  }))
  .onRequest("session/new", () => ({ sessionId: SESSION, configOptions }))
  .onRequest("session/load", async ({ params, client }) => {
    if (params.sessionId !== SESSION) throw acp.RequestError.internalError();
    costUsd = 1;
    await say(client, "History.");
    return { configOptions };
  })
  .onRequest("session/set_config_option", ({ params }) => {
    if (params.configId !== "llm" || params.value === "absent") throw acp.RequestError.invalidParams();
    model = params.value;
    return { configOptions };
  })
  .onRequest("session/prompt", prompt)
  .onNotification("session/cancel", () => onCancel())
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
