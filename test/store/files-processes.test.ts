// The file store under real processes: races, kills, Python's locks and a disk that takes no more.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { execa } from "execa";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { python } from "./python.ts";
import { scratchQueue } from "./queue.ts";
import { ALL, add, BOARD, claim, draft, markedIds } from "./tasks.ts";

let built: string;

beforeAll(() => {
  // Under node_modules, where the bundle finds koffi.
  const cache = join(import.meta.dirname, "../../node_modules/.cache");
  mkdirSync(cache, { recursive: true });
  built = mkdtempSync(join(cache, "store-"));
  const entryPoints = [join(import.meta.dirname, "child.ts")];
  const outfile = join(built, "child.mjs");
  buildSync({
    entryPoints,
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    external: ["koffi", "yaml"],
  });
});

afterAll(() => rmSync(built, { recursive: true }));

function start(command, ...args) {
  const child = execa(command, args, { reject: false });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

const job = (q, ...args) => [process.execPath, join(built, "child.mjs"), q.queue, q.home, ...args];
const ready = (child) => once(child.stderr, "data");

async function answerOf(child) {
  const { exitCode, stdout, stderr } = await child;
  expect(exitCode, stderr).toBe(0);
  return JSON.parse(stdout);
}

test("racing processes create and take each task once, and lose no change", async () => {
  const q = scratchQueue();
  const store = q.open();
  const counter = await add(store);
  await store.list(ALL);
  const ids = Array.from({ length: 25 }, () => randomUUID()).sort();
  const children = Array.from({ length: 4 }, () => start(...job(q, "race", counter.id, ...ids)));
  await Promise.all(children.map(ready));
  for (const child of children) child.stdin.end();
  const answers = await Promise.all(children.map(answerOf));
  expect(answers.flatMap(({ created }) => created).sort()).toEqual(ids);
  expect(answers.flatMap(({ taken }) => taken).sort()).toEqual(ids);
  expect((await store.get(counter.id)).history).toHaveLength(1 + 4 * 25);
  expect((await store.list(ALL)).counts).toEqual({ submitted: 1, "in-progress": 25 });
  expect(q.taskFiles()).toHaveLength(26);
});

const FLOCK = `
import fcntl, sys
lock = open(sys.argv[1], "w")
fcntl.flock(lock, fcntl.LOCK_EX)
print("ready", file=sys.stderr, flush=True)
sys.stdin.read()`;

test.for([
  ["Taskyard", (q, id) => job(q, "hold", id)],
  ["Python", (q, id) => python && [python, "-c", FLOCK, q.path(`.locks/${id}.lock`)]],
])("a lock held by %s excludes us until its holder is killed", async ([, holding], { skip }) => {
  const q = scratchQueue();
  const { id } = await add(q.open(), { status: "approved" });
  const holder = start(...(holding(q, id) ?? skip()));
  await ready(holder);
  await expect(q.open({ lockWaitMs: 50 }).update(id, claim)).rejects.toMatchObject({
    code: "store_unavailable",
  });
  expect(await q.open().take([BOARD], claim)).toBeUndefined();
  const waiting = q.open().update(id, claim);
  holder.kill("SIGKILL");
  expect(await waiting).toMatchObject({ status: "in-progress" });
});

test("a kill at any step leaves the task whole, single and marked", async () => {
  const q = scratchQueue();
  const store = q.open();
  await store.marks(BOARD);
  const seen = [];
  for (let step = 1, hasSurvived = false; !hasSurvived; step++) {
    const id = randomUUID();
    hasSurvived = (await start(...job(q, "live", id, String(step)))).signal !== "SIGKILL";
    const { task, created } = await store.create(id, () => draft({ id }, 0));
    const state = created ? "absent" : `${task.status} in ${task.queue_location}`;
    if (seen.at(-1) !== state) seen.push(state);
    expect(await markedIds(store, BOARD)).toEqual(task.status === "approved" ? [id] : []);
    expect(await q.open().list({ ...ALL, text: id, locations: ["queue", "dead-letters"] })).toMatchObject({
      rows: [{ status: task.status }],
      damaged: [],
    });
    await store.update(id, claim);
  }
  expect(seen).toEqual(["absent", "approved in queue", "failed in dead-letters", "approved in queue"]);
});

test("a write that finds no room is refused and changes nothing", async () => {
  const q = scratchQueue();
  const store = q.open();
  const task = await add(store);
  const [files, newId] = [q.taskFiles(), randomUUID()];
  const limited = start("sh", "-c", 'ulimit -f 16 && exec "$@"', "sh", ...job(q, "overfill", task.id, newId));
  expect(await answerOf(limited)).toEqual(
    Array(4).fill(expect.stringMatching(/^store_unavailable: .*EFBIG.*disk space/)),
  );
  expect([await store.get(task.id), await store.get(newId)]).toEqual([task, undefined]);
  expect(await store.marks(BOARD)).toEqual([]);
  expect(q.taskFiles()).toEqual(files);
});

test("neither a watch nor the index keeps a process alive", async () => {
  expect(await answerOf(start(...job(scratchQueue({ withSamples: true }), "idle")))).toBe(11);
});
