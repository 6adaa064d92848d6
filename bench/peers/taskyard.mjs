// Ourselves, in the shape of a peer. A list gives the first page, and counts every task.
import { readdirSync } from "node:fs";
import { totalOf } from "../lib/calls.mjs";
import { seededYard } from "../lib/seed.mjs";
import { PROMPT, TASKYARD } from "../lib/yard.mjs";

export const name = "Taskyard";

export async function project(size) {
  const { cwd, env, queue } = await seededYard(size);
  return {
    cwd,
    env,
    argv: [...TASKYARD, "serve"],
    create: (server, id) =>
      server.call("agent_submit", { id, prompt: PROMPT, backend: "echo", start: false }),
    list: async (server) => totalOf(await server.call("agent_query", { action: "list" })),
    stored: () => readdirSync(queue).filter((file) => file.endsWith(".yml")).length,
  };
}
