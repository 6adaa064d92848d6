// A throw-away home, reached as users reach it: through the built CLI and the SDK's client.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { atEnd, newFolder } from "./cleanup.mjs";
import { cleanEnvironment, procFile, run, start, startServer } from "./processes.mjs";
import { until } from "./sampling.mjs";
import { ROOT } from "./source.mjs";

export const TASKYARD = [process.execPath, join(ROOT, "dist/cli.js")];
export const PROMPT = "A short description of the work.";

let submitted = 0;

function toolsOf(server) {
  const query = (action, rest) => server.call("agent_query", { action, ...rest });
  async function submit(rest = {}) {
    const backend = rest.target_agent ? undefined : "echo";
    const request = { id: `new-${++submitted}`, prompt: PROMPT, backend, ...rest };
    return (await server.call("agent_submit", request)).task;
  }
  return {
    ...server,
    query,
    submit,
    control: (action, { id, run }) => server.call("agent_control", { action, id, expected_run: run }),
    async complete(rest = {}) {
      const task = await submit({ wait_s: 600, ...rest });
      if (task.state === "completed" && task.evidence.passed) return task;
      throw new Error(`A task did not complete: ${JSON.stringify(task)}`);
    },
  };
}

/** The live ones, by the ids that they left. Seeded tasks have links in place of folders. */
function supervisorsOf(home) {
  const runs = join(home, "runs");
  return (existsSync(runs) ? readdirSync(runs, { withFileTypes: true }) : [])
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) => readdirSync(join(runs, name)).map((job) => join(runs, name, job, "launched")))
    .filter(existsSync)
    .map((path) => JSON.parse(readFileSync(path, "utf8")).supervisor)
    .filter((pid) => procFile(pid, "cmdline").includes(home));
}

export function newYard(config = {}, variables = {}) {
  const root = newFolder();
  const [home, cwd] = [join(root, "home"), join(root, "work")];
  for (const path of [home, cwd]) mkdirSync(path, { mode: 0o700 });
  writeFileSync(join(home, "config.yml"), JSON.stringify(config));
  const yard = {
    home,
    /** Empty, and no git repository. */
    cwd,
    queue: join(home, "queue"),
    env: { ...cleanEnvironment(root), TASKYARD_HOME: home, ...variables },
    run: (...args) => run([...TASKYARD, ...args], yard),
    start: (...args) => start([...TASKYARD, ...args], yard),
    serve: async (...args) => toolsOf(await startServer([...TASKYARD, "serve", ...args], yard)),
    supervisors: () => supervisorsOf(home),
    /** A supervisor ends just after its task, and would slow the next sample. */
    atRest: () => until(() => supervisorsOf(home).length === 0),
    async stopRuns() {
      for (const pid of supervisorsOf(home)) process.kill(pid, "SIGTERM");
      await yard.atRest();
    },
  };
  atEnd(yard.stopRuns);
  return yard;
}
