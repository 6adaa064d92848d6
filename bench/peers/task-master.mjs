// task-master keeps every task in one JSON file, and lists them all in one reply.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newFolder } from "../lib/cleanup.mjs";
import { cleanEnvironment } from "../lib/processes.mjs";
import { range } from "../lib/sampling.mjs";
import { PROMPT } from "../lib/yard.mjs";
import { fromNpm } from "./install.mjs";

const VERSION = "0.43.1";
const SERVER = join(fromNpm("task-master-ai", VERSION), "dist/mcp-server.js");
/** Its default tools cannot add a task. */
const SETTINGS = { TASK_MASTER_TOOLS: "standard", TASKMASTER_SKIP_AUTO_UPDATE: "1", DO_NOT_TRACK: "1" };

export const name = `task-master ${VERSION}`;

const taskAt = (index) => ({
  id: index + 1,
  title: `seed-${index + 1}`,
  description: PROMPT,
  details: "",
  testStrategy: "",
  status: "pending",
  dependencies: [],
  priority: "medium",
  subtasks: [],
});

export function project(size) {
  const projectRoot = newFolder();
  const own = join(projectRoot, ".taskmaster");
  const file = join(own, "tasks/tasks.json");
  mkdirSync(join(own, "tasks"), { recursive: true });
  writeFileSync(join(own, "config.json"), JSON.stringify({ global: { anonymousTelemetry: false } }));
  writeFileSync(file, JSON.stringify({ master: { tasks: range(size).map(taskAt), metadata: {} } }, null, 2));
  return {
    cwd: projectRoot,
    env: { ...cleanEnvironment(newFolder()), ...SETTINGS },
    argv: [process.execPath, SERVER],
    // With a title and a description it asks no model.
    create: (server, title) => server.call("add_task", { projectRoot, title, description: PROMPT }),
    list: async (server) => (await server.call("get_tasks", { projectRoot })).match(/"title":/g).length,
    stored: () => JSON.parse(readFileSync(file, "utf8")).master.tasks.length,
  };
}
