// The queue's tools: a listing against PyYAML, and many writers at once.
import { equal } from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { atMost, count, MissingTool } from "../lib/figures.mjs";
import { clientOn, onPath, run } from "../lib/processes.mjs";
import { medians, range, timed } from "../lib/sampling.mjs";
import { plant, templateOf } from "../lib/seed.mjs";
import { newYard, PROMPT } from "../lib/yard.mjs";

const REQUEST = { target_agent: "builder", task_type: "build", summary: "Some work", description: PROMPT };
const LOAD_ALL = `
import pathlib, sys, time, yaml
began = time.perf_counter()
tasks = [yaml.load(path.read_bytes(), yaml.CSafeLoader) for path in pathlib.Path(sys.argv[1]).glob("*.yml")]
print(len(tasks), 1000 * (time.perf_counter() - began))`;

function findPython() {
  const hasLoader = (path) => spawnSync(path, ["-c", "from yaml import CSafeLoader"]).status === 0;
  const python = [onPath("python3"), "/usr/bin/python3"].find((path) => path && hasLoader(path));
  if (!python) throw new MissingTool("the listing's yardstick needs python3 with PyYAML's C loader.");
  return python;
}

async function listing(folders, rounds) {
  const python = findPython();
  const yard = newYard();
  const first = await yard.serve("--tools", "queue");
  const template = templateOf(yard, { uuid: (await first.call("submit_task", REQUEST)).task_id });
  await first.close();
  const copies = Object.entries(folders).flatMap(([folder, n]) => range(n).map(() => ({ template, folder })));
  plant(yard, copies);

  const server = await yard.serve("--tools", "queue");
  const { ours, theirs } = await medians(rounds, {
    ours: timed(async () => equal((await server.call("list_tasks")).result.length, 20)),
    theirs() {
      const [loaded, ms] = run([python, "-c", LOAD_ALL, yard.queue], {}).split(" ").map(Number);
      equal(loaded, folders["."]);
      return ms;
    },
  });
  return {
    name: `list_tasks with ${count(copies.length)} files`,
    ours,
    against: [`PyYAML's C loader on the ${folders["."]} live ones`, theirs],
    target: atMost(0.1),
  };
}

/** Each client submits and amends tasks, and remarks on one that all share. Then the server is killed. */
async function crowd(clients, turns) {
  const secret = randomUUID();
  const tokens = range(clients).map((index) => [`TASK_QUEUE_TOKEN_AGENT_${index}`, randomUUID()]);
  const yard = newYard({}, { TASK_QUEUE_API_SECRET: secret, ...Object.fromEntries(tokens) });
  const server = yard.start("serve", "--http", "--port", "0");
  const [, url] = await server.says(/Listening on (http:[^"]+)/);
  function connect([, token]) {
    const requestInit = { headers: { Authorization: `Bearer ${token}` } };
    return clientOn(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }));
  }
  const agents = await Promise.all(tokens.map(connect));
  const shared = (await agents[0].call("submit_task", REQUEST)).task_id;

  const acknowledged = [];
  async function work(agent) {
    for (const _ of range(turns)) {
      const [summary, amendment, note] = range(3).map(() => randomUUID());
      const { task_id } = await agent.call("submit_task", { ...REQUEST, summary });
      await agent.call("amend_task", { task_id, amendment });
      const { status } = await fetch(new URL(`/tasks/${shared}/status`, url), {
        method: "POST",
        headers: { "X-Task-Queue-Secret": secret },
        body: JSON.stringify({ status: "approved", allow_override: true, note }),
      });
      equal(status, 200);
      acknowledged.push(summary, amendment, note);
    }
  }
  await Promise.all(agents.map(work));
  await server.kill();

  const files = readdirSync(yard.queue).filter((name) => name.endsWith(".yml"));
  const stored = files.map((name) => readFileSync(join(yard.queue, name), "utf8")).join();
  return {
    name: `Lost of ${acknowledged.length} changes by ${clients} clients at once`,
    unit: "changes",
    ours: acknowledged.filter((text) => !stored.includes(text)).length,
    target: atMost(0),
  };
}

export async function* measure(pick) {
  yield await crowd(pick(50, 5), pick(4, 2));
  const folders = pick({ ".": 500, archive: 1043, "dead-letters": 17 }, { ".": 50, archive: 100 });
  yield await listing(folders, pick(15, 3));
}
