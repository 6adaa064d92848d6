import { randomUUID } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse, stringify } from "yaml";

export const SAMPLES = new URL("../samples/queue", import.meta.url);
export const copySamples = (yard) => cpSync(SAMPLES, yard.queue, { recursive: true });

/** A stdio server with the queue's tools, as that agent. */
export const agent = (yard, name, tools = "queue") => yard.connect(["--as", name, "--tools", tools]);

const AGENT = fileURLToPath(new URL("launched-agent.mjs", import.meta.url));
/** A step of the puppet's: as a launched agent, it reports each status. */
export const reports = (...statuses) => ({ sh: `node "${AGENT}" ${statuses.join(" ")}` });

export const REQUEST = { target_agent: "builder", task_type: "build", summary: "Do it", description: "" };

/** Writes a record as another program would, and returns its id. */
export function plant(yard, fields = {}, folder = "") {
  const { description: _, ...request } = REQUEST;
  const record = {
    id: randomUUID(),
    created: new Date().toISOString(),
    source_agent: "planner",
    ...request,
    status: "submitted",
    ...fields,
  };
  mkdirSync(join(yard.queue, folder), { recursive: true });
  writeFileSync(join(yard.queue, folder, `20260302-091507-${record.id.slice(0, 8)}.yml`), stringify(record));
  return record.id;
}

/** The path of the task's file in that folder, if it is there. */
export function fileOf(yard, id, folder = "") {
  const name = readdirSync(join(yard.queue, folder)).find((file) => file.endsWith(`${id.slice(0, 8)}.yml`));
  return name && join(yard.queue, folder, name);
}

export const textOf = (yard, id, folder = "") => readFileSync(fileOf(yard, id, folder), "utf8");
export const recordOf = (yard, id, folder = "") => parse(textOf(yard, id, folder));

/** A command of the operator's, and its reply. */
export const operate = async (yard, ...args) => JSON.parse((await yard.cli(["--json", ...args])).stdout);

/** One pass of the dispatcher, and its reply. */
export const dispatch = async (yard, env = {}) =>
  JSON.parse((await yard.cli(["--json", "dispatch", "--once"], { env })).stdout);
