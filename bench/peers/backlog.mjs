// Backlog.md keeps a Markdown file for each task, and lists them all in one reply.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newFolder } from "../lib/cleanup.mjs";
import { cleanEnvironment, run } from "../lib/processes.mjs";
import { range } from "../lib/sampling.mjs";
import { PROMPT } from "../lib/yard.mjs";
import { fromNpm } from "./install.mjs";

const VERSION = "1.52.0";
const BACKLOG = [process.execPath, join(fromNpm("backlog.md", VERSION), "cli.js")];

export const name = `Backlog.md ${VERSION}`;

export function project(size) {
  const place = { cwd: newFolder(), env: { ...cleanEnvironment(newFolder()), DO_NOT_TRACK: "1" } };
  const tasks = join(place.cwd, "backlog/tasks");
  run([...BACKLOG, "init", "bench", "--defaults", "--no-git", "--integration-mode", "none"], place);
  run([...BACKLOG, "task", "create", "seed-1", "--description", PROMPT], place);
  const original = join(tasks, readdirSync(tasks)[0]);
  const text = readFileSync(original, "utf8");
  rmSync(original);
  for (const n of range(size).map((index) => index + 1)) {
    const copy = text.replace(/(TASK|seed)-1\b/g, `$1-${n}`).replace(/^ordinal: .*/m, `ordinal: ${n}000`);
    writeFileSync(join(tasks, `task-${n} - seed-${n}.md`), copy);
  }
  return {
    ...place,
    argv: [...BACKLOG, "mcp", "start"],
    create: (server, title) => server.call("task_create", { title, description: PROMPT }),
    list: async (server) => (await server.call("task_list")).match(/TASK-\d+/g).length,
    stored: () => readdirSync(tasks).length,
  };
}
