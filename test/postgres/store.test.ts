// What is particular to PostgreSQL: the schema, the pool, and listings that rest on tallies.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { rowOf, sortKey } from "../../src/core/index/rows.ts";
import { inputSchema } from "../../src/core/task/input.ts";
import { DAY_MS } from "../../src/core/time.ts";
import { entryOf } from "../../src/store/files/entry.ts";
import { RowTable } from "../../src/store/files/row-table.ts";
import { lockTask } from "../store/contract.ts";
import { ALL, add, BOARD, claim, idsOf, markedIds, setting, T0 } from "../store/tasks.ts";
import { newDatabase, sql } from "./support/database.ts";
import { storeAt } from "./support/store.ts";

const times = (n, make) => Promise.all(Array.from({ length: n }, (_, i) => make(i)));
const unavailable = (pattern) => ({ code: "store_unavailable", message: expect.stringMatching(pattern) });

async function fresh() {
  const url = await newDatabase();
  return { url, store: await storeAt(url) };
}

describe("the schema", () => {
  test("is set up once by many at once, in its own namespace", async () => {
    const url = await newDatabase();
    await sql(url, "CREATE TABLE tasks (mine text)");
    const stores = await times(8, () => storeAt(url));
    await Promise.all(stores.flatMap((store) => [add(store), add(store)]));
    expect((await stores[0].list(ALL)).total).toBe(16);
    expect(await sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")).toHaveLength(1);
  });

  test("needs no more than a schema that was made for its user", async () => {
    const url = new URL(await newDatabase());
    const user = url.pathname.slice(1);
    const admin = url.href;
    await sql(admin, `CREATE USER ${user} PASSWORD 'p@ss/word'`);
    Object.assign(url, { username: user, password: "p@ss/word" });
    const store = await storeAt(url.href);
    await expect(add(store)).rejects.toMatchObject(unavailable(/permission denied.*Grant/));
    await sql(admin, `CREATE SCHEMA taskyard AUTHORIZATION ${user}`);
    expect(await add(store)).toMatchObject({ status: "submitted" });
  });

  test("stays at the versions that the first release connects to", async () => {
    const url = await newDatabase();
    await (await storeAt(url)).list(ALL);
    expect(await sql(url, "SELECT * FROM taskyard.versions")).toMatchObject([
      { schema_version: 1, row_version: 1 },
    ]);
  });

  test.each(["schema_version", "row_version"])("with a newer %s is refused by name", async (column) => {
    const { url, store } = await fresh();
    const { id } = await add(store);
    await sql(url, `UPDATE taskyard.versions SET ${column} = 99`);
    await expect((await storeAt(url)).get(id)).rejects.toMatchObject(
      unavailable(/99.*newer.*Upgrade Taskyard/),
    );
  });

  test("is refused in a database that cannot hold every character", async () => {
    const store = await storeAt(await newDatabase("ENCODING LATIN1"));
    await expect(add(store)).rejects.toMatchObject(unavailable(/encoding LATIN1/));
  });

  test("with older rows is indexed anew, past a damaged record; marked reads on page by page", async () => {
    const { url, store } = await fresh();
    const [damaged, ...tasks] = await times(520, (i) => add(store, { status: "approved" }, T0 + i));
    await sql(
      url,
      `UPDATE taskyard.tasks SET row_json = '{}', state = 'old'; UPDATE taskyard.marks SET tag = 'old';
       UPDATE taskyard.tasks SET record = 'id: [' WHERE uuid = '${damaged.id}';
       UPDATE taskyard.versions SET row_version = 0`,
    );
    const upgraded = await storeAt(url);
    expect(await upgraded.list({ ...ALL, states: ["approved"] })).toEqual({
      rows: tasks.map(rowOf).reverse(),
      total: 519,
      damaged: [],
      counts: { approved: 519, old: 1 },
    });
    expect(await markedIds(upgraded, BOARD)).toEqual(idsOf(tasks));
    expect(idsOf(await upgraded.marks("old"))).toEqual([damaged.id]);
  });
});

test("a damaged record is named, hides no other, and can be deleted", async () => {
  const { url, store } = await fresh();
  const [bad, good] = await times(2, (i) => add(store, { status: "approved" }, T0 + i));
  await sql(url, "UPDATE taskyard.tasks SET record = 'id: [' WHERE uuid = $1", [bad.id]);
  await expect(store.get(bad.id)).rejects.toMatchObject(unavailable(`${bad.id}.*damaged`));
  expect(await markedIds(store, BOARD)).toEqual([good.id]);
  expect(await store.take([BOARD], claim)).toMatchObject({ id: good.id });
  await sql(url, "DELETE FROM taskyard.tasks WHERE uuid = $1", [bad.id]);
  expect([(await store.list(ALL)).counts, await store.marks(BOARD)]).toEqual([{ "in-progress": 1 }, []]);
});

test("the clock is the database's", async () => {
  const { store } = await fresh();
  const real = Date.now();
  vi.useFakeTimers({ toFake: ["Date"], now: T0 - 1000 * DAY_MS });
  const seen = [await store.now()];
  await store.update((await add(store)).id, (task, now) => seen.push(now) && task);
  vi.useRealTimers();
  expect(Math.min(...seen)).toBeGreaterThanOrEqual(real - 1);
});

describe("the pool", () => {
  const connections = async (url) =>
    (
      await sql(
        url,
        "SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'taskyard'",
      )
    ).length;

  test("serves many changes that use the store with four connections, which close when idle", async () => {
    const { url, store } = await fresh();
    const pairs = await times(40, () => times(2, () => add(store)));
    const using = (other) => async (task) => {
      await store.files.append(task.id, "log", `${(await store.get(other.id)).status}`);
      await store.update(other.id, claim);
      return claim(task);
    };
    await Promise.all(pairs.map(([a, b]) => store.update(a.id, using(b))));
    expect((await store.list(ALL)).counts).toEqual({ "in-progress": 80 });
    expect(await connections(url)).toBe(4);
    await expect.poll(() => connections(url), { interval: 500 }).toBe(0);
  });

  test("serves readers while slow changes queue, and other tasks while many wait for one", async () => {
    const { url, store } = await fresh();
    const [held, free, ...slow] = await times(8, () => add(store));
    const release = await lockTask(await storeAt(url), held.id);
    const waiting = times(10, () => store.update(held.id, claim));
    expect(await store.update(free.id, claim)).toEqual(claim(free));
    await release();
    await waiting;

    let go: () => void;
    const gate = new Promise((resolve) => {
      go = resolve;
    });
    const changes = Promise.all(
      slow.map(({ id }) => store.update(id, (task) => gate.then(() => claim(task)))),
    );
    await expect
      .poll(() =>
        sql(
          url,
          "SELECT FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'",
        ),
      )
      .toHaveLength(3);
    expect(await store.get(slow[0].id)).toEqual(slow[0]);
    go();
    expect(await changes).toEqual(slow.map((task) => claim(task)));
  });

  test("is idle without keeping the process alive, as is a watch, which hears each of a burst of changes", async () => {
    const { store } = await fresh();
    const heard = [];
    store.watch((uuid) => heard.push(uuid));
    await expect.poll(() => heard).toContain(undefined);
    const tasks = await times(30, () => add(store));
    await expect.poll(() => heard).toEqual(expect.arrayContaining(idsOf(tasks)));
    // Well before idle connections close.
    await expect.poll(process.getActiveResourcesInfo, { timeout: 8000 }).not.toContain("TCPSocketWrap");
  });

  test("a call that outlives the change that began it does not use that change's connection", async () => {
    const { url, store } = await fresh();
    const [a, b] = await times(2, () => add(store));
    let late: Promise<unknown>;
    const ended = store.update(a.id, (task) => {
      late = ended.then(() => store.update(b.id, claim));
      return task;
    });
    await ended;
    await late;
    expect(await (await storeAt(url)).get(b.id)).toEqual(claim(b));
  });

  test("a change may outlast every timeout, and one that waits for it follows", async () => {
    const { url, store } = await fresh();
    const { id } = await add(store);
    const release = await lockTask(store, id);
    const waiting = (await storeAt(url)).update(id, claim);
    // The time itself is what is tested: it passes the 15 s for which the server bears an idle session.
    await sleep(16_500);
    await release();
    expect(await waiting).toMatchObject({ status: "in-progress" });
  });
});

test("listings agree with the file store's, before and after they tidy up", async () => {
  const { url, store } = await fresh();
  const now = await store.now();
  const maybe = (...values) => fc.option(fc.constantFrom(...values), { nil: undefined, freq: 2 });
  const some = (values) => fc.option(fc.subarray(values), { nil: undefined, freq: 2 });
  const statuses = ["submitted", "approved", "completed", "failed", "cancelled"];
  const ids = Array.from({ length: 400 }, () => randomUUID());
  const drafts = fc.record({
    status: fc.constantFrom(...statuses, "completed", "cancelled", "cancelled"),
    queue_location: fc.constantFrom("queue", "queue", "queue", "queue", "archive", "dead-letters"),
    target_agent: fc.constantFrom("ann", "bob"),
    age: fc.constantFrom(0, 20, 35, 40, 50, 60),
    dependency: fc.integer({ min: 0, max: 1200 }),
  });
  const tasks = await Promise.all(
    fc.sample(drafts, { seed: 8, numRuns: ids.length }).map(({ age, dependency, ...fields }, i) => {
      const input = ids[dependency] && inputSchema.parse({ cwd: "/work", depends_on: [ids[dependency]] });
      return add(
        store,
        { ...fields, id: ids[i], taskyard: { format: 1, runs: [], input } },
        now - age * DAY_MS,
      );
    }),
  );
  for (let i = 0; i < 40; i++) tasks[i] = await store.update(ids[i], setting({ status: statuses[i % 5] }));
  const model = new RowTable();
  for (const task of tasks) model.put(entryOf(task.id, undefined, rowOf(task)));

  const queries = fc.record({
    order: fc.constantFrom("newest", "attention"),
    limit: fc.constantFrom(0, 5, Infinity),
    cursor: maybe(...tasks.map(rowOf)),
    locations: maybe(["archive"], ["queue", "dead-letters"]),
    statuses: some(statuses),
    states: some(statuses),
    rankBelow: maybe(5, 7),
    target: maybe("ann"),
    unexpiredAt: maybe(now, now - 15 * DAY_MS, now + 15 * DAY_MS),
  });
  const agrees = fc.asyncProperty(queries, async ({ cursor, ...rest }) => {
    const query = { ...rest, after: cursor && sortKey(cursor, rest.order) };
    expect(await store.list(query)).toEqual({ ...model.select(query), damaged: [] });
  });
  await fc.assert(agrees, { seed: 8, numRuns: 150 });

  // As if they had expired since they were written, and each connection had written a few.
  await sql(url, "UPDATE taskyard.tasks SET lapsed = false");
  await sql(
    url,
    "INSERT INTO taskyard.tallies SELECT -w, 'queue', 'failed', 'failed', 7, false, w % 3 - 1 FROM generate_series(1, 120) w",
  );
  const usual = { order: "attention", limit: 20, unexpiredAt: now };
  expect(await store.list(usual)).toEqual({ ...model.select(usual), damaged: [] });
  expect(await sql(url, "SELECT FROM taskyard.tasks WHERE NOT lapsed AND expires <= $1", [now])).toEqual([]);
  expect(await sql(url, "SELECT DISTINCT writer FROM taskyard.tallies")).toEqual([{ writer: 0 }]);
  await fc.assert(agrees, { seed: 9, numRuns: 150 });
});
