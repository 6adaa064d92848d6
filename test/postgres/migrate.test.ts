import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { uuidOf } from "../../src/core/ids.ts";
import { openFileStore } from "../../src/store/files/file-store.ts";
import { copyStore } from "../../src/store/migration.ts";
import { add, claim, draft, noting, setting, T0 } from "../store/tasks.ts";
import { newYard, script } from "../support/yard.ts";
import { newDatabase } from "./support/database.ts";
import { newProxy } from "./support/proxy.ts";
import { storeAt } from "./support/store.ts";

const counts = (copied, present = 0, kept = 0) => ({ copied, present, kept });

async function setUp() {
  const yard = newYard();
  const url = await newDatabase();
  const files = openFileStore({ queue: yard.queue, home: yard.home });
  onTestFinished(() => files.close());
  const database = await storeAt(url);
  const json = async (args, options) => JSON.parse((await yard.cli(["--json", ...args], options)).stdout);
  const there = (to = url, options = undefined) => json(["migrate", "--to", to], options);
  const back = (to = "files") => json(["--store", url, "migrate", "--to", to]);
  return { yard, url, files, database, there, back };
}

/** The bytes of each record, run file and document in a home. */
function contentsOf(home) {
  const names = readdirSync(home, { recursive: true }).filter(
    (name) => /^(queue\/.*\.yml$|runs\/|documents\/)/.test(name) && statSync(join(home, name)).isFile(),
  );
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(home, name), "latin1")]));
}

const without = (pattern, contents) =>
  Object.fromEntries(Object.entries(contents).filter(([name]) => !pattern.test(name)));

test("everything goes to PostgreSQL and on to another home byte for byte, and the source stays", async () => {
  const { yard, url, files, database, back } = await setUp();
  cpSync(new URL("../samples/queue", import.meta.url), yard.queue, { recursive: true });
  const samples = Object.keys(contentsOf(yard.home)).length;
  const tools = await yard.connect();
  await tools.run("real", script());
  await tools.client.close();
  const uuid = uuidOf("real");
  await expect
    .poll(() => yard.starts().some(({ supervisor }) => existsSync(`/proc/${supervisor}/fd/3`)))
    .toBe(false);
  await files.files.write(uuid, "1/big.log", Buffer.alloc(200_000, "\0\xff\n", "latin1"));
  await files.files.write(uuid, "ledger/index", "local");
  await files.documents.put("pause", "claude", { why: "\0\ud800" });
  const before = contentsOf(yard.home);
  expect(Object.keys(before)).toEqual(
    expect.arrayContaining([`runs/${uuid}/1/events.jsonl`, `runs/${uuid}/1/lock`]),
  );

  const { stdout, stderr, exitCode } = await yard.cli(["migrate", "--to", url]);
  const total = samples + 1;
  expect(stderr).toBe(`Copying tasks: ${total} of ${total}\nComparing tasks: ${total} of ${total}`);
  expect(stdout).toContain(
    `to ${database.name}\nTasks: ${total} copied, 0 there already\nDocuments: 1 copied`,
  );
  expect(stdout).not.toContain(new URL(url).password);
  expect(exitCode).toBe(0);
  expect(contentsOf(yard.home)).toEqual(before);

  const other = join(yard.root, "other");
  expect(await back(other)).toMatchObject({ tasks: counts(total), documents: counts(1), problems: [] });
  expect(without(/migrated/, contentsOf(other))).toEqual(without(/\/lock$|\/ledger\//, before));
  expect(statSync(other).mode & 0o777).toBe(0o700);
  expect(await back(other)).toMatchObject({ tasks: counts(0, total), documents: counts(0, 1) });
});

test("only what has not changed in the target is replaced, in either direction", async () => {
  const { files, database, there, back } = await setUp();
  const [still, source, target, both, quiet] = await Promise.all(Array.from({ length: 5 }, () => add(files)));
  for (const key of ["source", "target"]) await files.documents.put("pause", key, 1);
  await there();
  for (const { id } of [source, both, quiet]) await files.update(id, noting("In the files"));
  for (const { id } of [target, both]) await database.update(id, noting("In the database"));
  await database.update(quiet.id, setting({ ttl_days: 90 }));
  await files.files.append(still.id, "1/events.jsonl", "late");
  await database.files.write(target.id, "1/result.json", "new");
  await files.files.write(target.id, "1/result.json", "old");
  await files.documents.put("pause", "source", 2);
  await database.documents.put("pause", "target", 3);

  const forth = await there();
  expect(forth).toMatchObject({ tasks: counts(2, 0, 3), documents: counts(1, 0, 1), problems: [] });
  expect(forth.kept.sort()).toEqual([target.id, both.id, quiet.id, "document pause/target"].sort());
  expect(await back()).toMatchObject({ tasks: counts(1, 2, 2), documents: counts(1, 1), problems: [] });

  const notes = (store) =>
    Promise.all([source, target, both].map(async ({ id }) => (await store.get(id)).history.at(-1).note));
  expect(await notes(files)).toEqual(["In the files", "In the database", "In the files"]);
  expect(await notes(database)).toEqual(["In the files", "In the database", "In the database"]);
  expect(`${await files.files.read(target.id, "1/result.json")}`).toBe("new");
  expect(`${await database.files.read(still.id, "1/events.jsonl")}`).toBe("late");
  expect([...(await files.documents.list("pause")).values()]).toEqual([2, 3]);
});

test("an old copy does not replace a newer one that was migrated", async () => {
  const { yard, files, database, there } = await setUp();
  const { id } = await add(files);
  const old = join(yard.root, "old");
  await there(old);
  const newer = await files.update(id, claim);
  await there();
  expect(await there(undefined, { env: { TASKYARD_HOME: old } })).toMatchObject({ kept: [id] });
  expect(await database.get(id)).toEqual(newer);
});

test("an interrupted migration is repeated, and its password never shows", async () => {
  const { yard, url, files, database, there } = await setUp();
  const tasks = [];
  for (let i = 0; i < 30; i++) tasks.push(await add(files, {}, T0 + i));
  for (const { id } of tasks) await files.files.write(id, "1/events.jsonl", `events of ${id}`);
  const { password } = new URL(url);
  const proxy = await newProxy(url);

  // A lock in the target holds it up halfway.
  await database.import(await files.source(tasks[15].id));
  let child: ReturnType<typeof yard.cli>;
  await database.update(tasks[15].id, async (task) => {
    await database.files.append(task.id, "1/events.jsonl", "");
    child = yard.cli(["migrate", `--to=${proxy.url}`]);
    await expect.poll(() => database.get(tasks[20].id)).toBeDefined();
    expect(readFileSync(`/proc/${child.pid}/cmdline`, "utf8")).toMatch(
      /^taskyard migrate --to postgres:\/\/taskyard@/,
    );
    expect(readFileSync(`/proc/${child.pid}/cmdline`, "utf8")).not.toContain(password);
    proxy.cut();
    return task;
  });
  const { exitCode, stdout, stderr } = await child;
  expect([exitCode, stdout]).toEqual([1, ""]);
  expect(stderr).toContain("store_unavailable");
  expect(stderr).not.toContain(password);

  const { tasks: counted, problems } = await there();
  expect([counted.copied + counted.present, problems]).toEqual([30, []]);
  expect(counted.present).toBeGreaterThan(0);
  for (const { id } of tasks)
    expect(`${await database.files.read(id, "1/events.jsonl")}`).toBe(`events of ${id}`);
});

test("a damaged file is named, and the rest arrives", async () => {
  const { yard, url, files, database } = await setUp();
  const task = await add(files);
  writeFileSync(join(yard.queue, "torn.yml"), "id: [");
  const { stdout, exitCode } = await yard.cli(["migrate", "--to", url]);
  expect(stdout).toMatch(/Not migrated\n.*torn\.yml: /);
  expect([exitCode, await database.get(task.id)]).toEqual([1, task]);
});

test("the comparison finds what changed, or was submitted, during the copy", async () => {
  const { files, database } = await setUp();
  const [changed, logged] = [await add(files), await add(files)];
  const { kinds } = files.documents;
  const added = draft();
  // Documents are copied after the tasks, and before the comparison.
  files.documents.kinds = async () => {
    await files.create(added.id, () => added);
    await files.update(changed.id, claim);
    await files.files.append(logged.id, "1/log", "x");
    return kinds();
  };
  const { problems } = await copyStore(files, database, () => {});
  expect(Object.fromEntries(problems.map(({ item, error }) => [item, error.split(" differs")[0]]))).toEqual({
    [changed.id]: "its record",
    [added.id]: "its record",
    [logged.id]: "its file 1/log",
  });
});

test("it refuses a live run, a worker, the store in use and a mistyped URL", async () => {
  const { yard, url, database, there } = await setUp();
  const tools = await yard.connect();
  await tools.submit("live", script({ until: "go" }));
  const { env } = await yard.started("live");
  expect(await there()).toMatchObject({
    code: "still_running",
    error: expect.stringContaining("live on live"),
  });
  expect(await there(url, { env: { TASKYARD_RUN: env.TASKYARD_RUN } })).toMatchObject({ code: "forbidden" });
  for (const to of ["files", `${yard.home}/`, "", "postgres:/ann:hunter2@db", "ann:hunter2@db/yard"]) {
    expect(await there(to), to).toMatchObject({
      code: "invalid_input",
      error: expect.not.stringContaining("hunter2"),
    });
  }
  expect([readdirSync(yard.work), await database.get(uuidOf("live"))]).toEqual([[], undefined]);
  yard.release("go");
  await tools.settled("live");
  expect(await there()).toMatchObject({ tasks: counts(1) });
});
