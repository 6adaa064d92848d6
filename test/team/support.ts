import { expect } from "vitest";
import { stringify } from "yaml";

/** Adds the team tools, as methods, to a connection. */
export const asTeammate = (tools) => ({
  ...tools,
  claim: (args = {}) => tools.call("claim_task", args),
  send: (to, text, rest = {}) => tools.call("send_message", { to, text, ...rest }),
  whoami: (args = {}) => tools.call("whoami", args),
  report: (task_id, rest = {}) => tools.call("update_task", { task_id, status: "completed", ...rest }),
});

/** An agent on stdio, with the team tools alone. */
export const join = async (yard, name, ...flags) =>
  asTeammate(await yard.connect(["--as", name, "--tools", "team", ...flags]));

/** The lead, which can also post on the board and send messages. */
export async function leadOf(yard) {
  const lead = asTeammate(await yard.connect(["--tools", "controller,team"]));
  async function post(id, rest = {}) {
    const { prompt = `Do ${id}`, ...fields } = rest;
    const reply = await lead.submit(id, prompt, { target_agent: "any", ...fields });
    expect(reply).toMatchObject({ ok: true });
    return reply;
  }
  return { ...lead, post };
}

/** Starts `taskyard work`. A flag that is given again replaces the default. */
export function startLoop(yard, name, ...flags) {
  const child = yard.cli(["work", "--as", name, "--backend", "puppet", "--idle-timeout", "0", ...flags]);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  return { child, says: (text) => expect.poll(() => output).toContain(text) };
}

export async function roster(yard) {
  const { teammates } = JSON.parse((await yard.cli(["--json", "team"])).stdout);
  return Object.fromEntries(teammates.map((teammate) => [teammate.name, teammate]));
}

/** An approved task as task-queue-mcp writes it. */
export const foreignRecord = (id, target_agent) =>
  stringify({
    id,
    created: new Date().toISOString(),
    source_agent: "planner",
    target_agent,
    task_type: "build",
    status: "approved",
    summary: "Rotate the logs",
    payload: { description: "Keep seven days." },
  });
