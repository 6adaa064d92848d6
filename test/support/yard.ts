// A throw-away Taskyard, reached as its users reach it: the built CLI, and the SDK's client on stdio.

import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { isLocked } from "../../src/platform/lock.ts";
import { commandLineOf, isAlive } from "./processes.ts";
import { toolsOf } from "./tools.ts";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
/** An adapter that does what its prompt says; see puppet.mjs. */
export const PUPPET = [process.execPath, fileURLToPath(new URL("puppet.mjs", import.meta.url))];

/** `npm run test:postgres` runs these tests again, each on an empty database with a runner. */
export const ON_POSTGRES = process.env.TEST_ON_POSTGRES === "1";

/** For a test of something that only the file store has. */
export const fileStoreTest = test.skipIf(ON_POSTGRES);

/** A prompt for the puppet. */
export const script = (...steps) => `Do this\nSTEPS ${JSON.stringify(steps)}`;

export { isAlive, toolsOf };

export function kill(pid, signal = "SIGKILL") {
  if (isAlive(pid)) process.kill(pid, signal);
}

function jobFoldersOf(home) {
  const runs = join(home, "runs");
  return (existsSync(runs) ? readdirSync(runs) : []).flatMap((uuid) =>
    readdirSync(join(runs, uuid), { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => join(runs, uuid, name)),
  );
}

/** A supervisor has its job's lock before it has left its id. */
const startingJobsOf = (home) =>
  jobFoldersOf(home).filter((job) => !existsSync(join(job, "launched")) && isLocked(join(job, "lock")));

/** The supervisors that this home has started, by the ids that they left. */
function supervisorsOf(home) {
  const marks = jobFoldersOf(home).map((job) => join(job, "launched"));
  const isStillIt = (pid) => isAlive(pid) && commandLineOf(pid).includes(home);
  return marks
    .filter(existsSync)
    .map((path) => JSON.parse(readFileSync(path, "utf8")).supervisor)
    .filter(isStillIt);
}

/** Call it inside a test. `config` is merged over one with the backend `puppet` and a short grace period. */
export function newYard(config = {}, extraEnv = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "taskyard-test-")));
  const [home, work, notes] = ["home", "work", "notes"].map((name) => join(root, name));
  for (const dir of [home, work, notes]) mkdirSync(dir);
  // A PATH with no agent CLI of this machine's on it.
  const bin = join(root, "bin");
  mkdirSync(bin);
  writeFileSync(join(bin, "node"), `#!/bin/sh\nexec "${process.execPath}" "$@"\n`, { mode: 0o755 });
  for (const name of ["claude", "codex", "gemini", "opencode"])
    writeFileSync(join(bin, name), "#!/bin/sh\nexit 127\n", { mode: 0o755 });
  const env = {
    PATH: `${bin}:/usr/bin:/bin`,
    HOME: root,
    TASKYARD_HOME: home,
    PUPPET_NOTES: notes,
    ...extraEnv,
  };
  const closers = [];
  const homes = [home];
  let runner = null;
  if (ON_POSTGRES) env.TASKYARD_STORE ??= process.env.TEST_DATABASE;

  const yard = {
    root,
    home,
    /** The home in which runs happen. */
    site: ON_POSTGRES ? join(root, "runner-only") : home,
    /** The directory that servers and commands start in. */
    work,
    queue: env.TASK_QUEUE_DIR ?? join(home, "queue"),
    env,
    configure({ backends, limits, ...rest } = {}) {
      const whole = {
        backends: { puppet: { adapter: PUPPET }, ...backends },
        limits: { stop_grace_s: 0.5, ...limits },
        ...rest,
      };
      writeFileSync(join(home, "config.yml"), stringify(whole));
    },
    /** Runs the built CLI. Await it for `exitCode`, `stdout` and `stderr`. */
    cli(args, { env: more = {}, ...options } = {}) {
      const child = execa(process.execPath, [CLI, ...args], {
        cwd: work,
        env: { ...env, ...more },
        extendEnv: false,
        reject: false,
        ...options,
      });
      closers.push(() => child.kill("SIGKILL"));
      return child;
    },
    /** Starts a runner, with this yard's config and a home of its own, and waits until it is ready. */
    async runner(name, args = [], options = {}) {
      const own = join(root, `runner-${name}`);
      if (!homes.includes(own)) {
        homes.push(own);
        mkdirSync(own);
        symlinkSync(join(home, "config.yml"), join(own, "config.yml"));
      }
      const child = yard.cli(["--home", own, "runner", "--name", name, ...args], options);
      const [said] = await Promise.race([once(child.stderr, "data"), child.then(() => [""])]);
      expect(String(said)).toContain(" offers ");
      return { child, home: own };
    },
    /** Starts a stdio server, and connects to it. */
    async connect(args = [], { env: more = {}, cwd = work, program = [process.execPath, CLI] } = {}) {
      if (ON_POSTGRES) runner ??= yard.runner("only");
      await runner;
      const transport = new StdioClientTransport({
        command: program[0],
        args: [program[1], "serve", ...args],
        cwd,
        env: { ...env, ...more },
      });
      const client = new Client({ name: "test", version: "1" });
      await client.connect(transport);
      closers.push(() => client.close());
      return { ...toolsOf(client), pid: transport.pid };
    },
    write(path, text) {
      mkdirSync(dirname(join(work, path)), { recursive: true });
      writeFileSync(join(work, path), text);
    },
    /** Writes a `taskyard.yml` with those keys, and trusts its repository, which must exist by then. */
    async project(terms, directory = ".") {
      yard.write(join(directory, "taskyard.yml"), stringify(terms));
      expect(await yard.cli(["trust", directory])).toMatchObject({ exitCode: 0 });
    },
    /** The request of each run that the puppet began, with its `pid`, `supervisor` and `env`. */
    starts(id) {
      const path = join(notes, "starts.jsonl");
      const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
      return lines
        .map((line) => JSON.parse(line))
        .filter(({ task_id }) => id === undefined || task_id === id);
    },
    /** Waits until the puppet has begun that run. */
    async started(id, run = 1) {
      const find = () => yard.starts(id).find((start) => start.run === run);
      await expect.poll(find).toBeDefined();
      return find();
    },
    /** The path of a note: a file through which a test and the puppet signal to each other. */
    note: (name) => join(notes, name),
    /** Lets a puppet pass its step `{ until: name }`. */
    release: (name) => writeFileSync(join(notes, name), ""),
    /** Waits for a note with something in it, such as a process id. */
    async noted(name) {
      await expect
        .poll(() => existsSync(yard.note(name)) && readFileSync(yard.note(name), "utf8"))
        .toBeTruthy();
      return readFileSync(yard.note(name), "utf8").trim();
    },
  };
  yard.configure(config);

  onTestFinished(async () => {
    await Promise.all(closers.map((close) => close()));
    // With no backend left, nothing that waits can start while the rest is being stopped.
    writeFileSync(join(home, "config.yml"), "closing: true");
    // Not for ever: a test may hold a job's lock itself.
    const deadline = Date.now() + 10_000;
    const stopAll = () => [
      ...(Date.now() < deadline ? homes.flatMap(startingJobsOf) : []),
      ...homes.flatMap(supervisorsOf).map((pid) => kill(pid, "SIGTERM")),
    ];
    await expect.poll(stopAll).toEqual([]);
    rmSync(join(home, "documents", "pauses"), { recursive: true, force: true });
    await expect.poll(() => isLocked(join(home, "locks", "clock"))).toBe(false);
    await expect.poll(() => homes.some((one) => isLocked(join(one, "locks", "notifier")))).toBe(false);
    // A courier may still write, and Node's own retries do not look for new files.
    await expect.poll(() => rmSync(root, { recursive: true, force: true })).toBeUndefined();
  });
  return yard;
}
