// What it costs to learn what a run has changed and made.
import { equal } from "node:assert/strict";
import { mkdirSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { taskMs } from "../lib/calls.mjs";
import { newFolder } from "../lib/cleanup.mjs";
import { atMost, count } from "../lib/figures.mjs";
import { peakRssMb, run } from "../lib/processes.mjs";
import { medians, msOf, range, until } from "../lib/sampling.mjs";
import { newYard } from "../lib/yard.mjs";

const CHANGED = 10;
const pathOf = (index) => `part-${Math.floor(index / 100)}/file-${index}.txt`;

function folderOf(files) {
  const folder = newFolder();
  // Git reads a file that is as young as its index again at every look.
  const yesterday = new Date(Date.now() - 86_400_000);
  for (const index of range(files)) {
    const path = join(folder, pathOf(index));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `A line of file ${index}.\n`.repeat(40));
    utimesSync(path, yesterday, yesterday);
  }
  return folder;
}

async function changes(files, rounds) {
  const argv = ["sh", "-c", 'for file; do echo more >> "$file"; done', "sh", ...range(CHANGED).map(pathOf)];
  const yard = newYard({ backends: { editor: { adapter: "command", settings: { argv } } } });
  const [repository, plain] = [folderOf(files), folderOf(CHANGED)];
  const git = (...args) => run(["git", ...args], { cwd: repository, env: yard.env });
  git("init");
  git("add", ".");
  git(
    "-c",
    "user.name=bench",
    "-c",
    "user.email=bench@example.com",
    "-c",
    "gc.auto=0",
    "commit",
    "-m",
    "All",
  );
  run(["sync", "--file-system", repository], yard);

  const server = await yard.serve();
  const { inside, outside, status } = await medians(rounds, {
    async inside(round) {
      const id = `edit-${round}`;
      const ms = await taskMs(yard, server, { id, backend: "editor", cwd: repository });
      equal((await server.query("diff", { id })).files.length, CHANGED);
      return ms;
    },
    async status() {
      const ms = await msOf(() => git("status"));
      git("checkout", ".");
      return ms;
    },
    outside: () => taskMs(yard, server, { backend: "editor", cwd: plain }),
  });
  return {
    name: `What a repository of ${count(files)} files adds to a task that changes ${CHANGED}`,
    ours: inside - outside,
    against: ["git status", status],
    target: atMost(4),
  };
}

/** The supervisor's peak, for a task with an artifact of that size. */
async function hashingMb(yard, server, megabytes) {
  const name = `artifact-${megabytes}`;
  writeFileSync(join(yard.cwd, name), "");
  truncateSync(join(yard.cwd, name), megabytes * 2 ** 20);
  const { id } = await server.submit({ artifacts: [name] });
  const pid = await until(() => yard.supervisors()[0], 1);
  let peak = Number.NaN;
  await until(() => {
    const now = peakRssMb(pid);
    peak = now || peak;
    return !now;
  }, 2);
  const [{ size, sha256 }] = (await server.query("result", { id })).evidence.artifacts;
  equal(sha256 && size, megabytes * 2 ** 20);
  return peak;
}

export async function* measure(pick) {
  yield await changes(pick(20_000, 300), pick(15, 2));

  const yard = newYard();
  const server = await yard.serve();
  const [small, large] = pick([128, 1024], [16, 64]);
  yield {
    name: `The supervisor's peak RSS, hashing ${count(large)} MB`,
    unit: "MB",
    ours: await hashingMb(yard, server, large),
    against: [`hashing ${small} MB`, await hashingMb(yard, server, small)],
    target: atMost(1.25),
  };
}
