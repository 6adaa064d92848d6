// The database, or the way to it, fails.
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { lockTask } from "../store/contract.ts";
import { ALL, add, BOARD, claim, draft } from "../store/tasks.ts";
import { newDatabase, privateServer } from "./support/database.ts";
import { newProxy } from "./support/proxy.ts";
import { storeAt } from "./support/store.ts";

const UNAVAILABLE = { code: "store_unavailable" };

/** Each kind of call, several times over, so that most of them queue. */
async function expectAllToFail(store, id, password) {
  const calls = Array.from({ length: 40 }, () => [
    store.get(id),
    store.update(id, claim),
    add(store),
    store.take([BOARD], claim),
    store.list({ ...ALL, text: "csv" }),
    store.withLock("admission", async () => {}),
    store.files.append(id, "log", "x"),
    store.documents.list("pause"),
  ]);
  for (const { reason } of await Promise.allSettled(calls.flat())) {
    expect(reason).toMatchObject(UNAVAILABLE);
    expect(inspect(reason, { depth: 9, showHidden: true })).not.toContain(password);
  }
}

/** Writes until the watcher has heard of it. */
async function expectToBeHeard(writer, heard) {
  const { id } = await add(writer);
  await expect.poll(() => writer.update(id, claim).then(() => heard), { interval: 250 }).toContain(id);
}

function watching(store) {
  const heard = [];
  store.watch((uuid) => heard.push(uuid));
  return heard;
}

const recovered = (store, id) => expect.poll(() => store.get(id));

test.each(["fast", "immediate"])("a server that stops (%s) loses nothing, and all recovers", async (mode) => {
  const server = await privateServer();
  const store = await storeAt(server.url);
  const heard = watching(store);
  await expectToBeHeard(store, heard);
  const task = await add(store);
  const interrupted = store.update(task.id, (current) => server.stop(mode).then(() => claim(current)));
  await expect(interrupted).rejects.toMatchObject(UNAVAILABLE);
  await expectAllToFail(store, task.id, server.password);
  await server.start();
  expect(await store.get(task.id)).toEqual(task);
  await expectToBeHeard(store, heard);
});

test.each(["cut", "blackHole"])(
  "a network that fails (%s) is reported, and all recovers",
  async (failure) => {
    const proxy = await newProxy(await newDatabase());
    const store = await storeAt(proxy.url);
    const heard = watching(store);
    await expectToBeHeard(store, heard);
    const task = await add(store);
    proxy[failure]();
    await expectAllToFail(store, task.id, new URL(proxy.url).password);
    heard.length = 0;
    proxy.restore();
    await recovered(store, task.id).toEqual(task);
    await expectToBeHeard(store, heard);
  },
);

test("a holder that is cut off loses its locks, and writes nothing when it is back", async () => {
  const url = await newDatabase();
  const proxy = await newProxy(url);
  const [cutOff, store] = [await storeAt(proxy.url), await storeAt(url)];
  const [a, b] = [await add(store), await add(store)];
  const release = await lockTask(cutOff, a.id);
  const late = cutOff.withLock("admission", async () => {
    proxy.blackHole();
    await store.withLock("admission", () => store.update(a.id, claim));
    proxy.restore();
    return cutOff.update(b.id, claim);
  });
  await expect(late).rejects.toMatchObject(UNAVAILABLE);
  await expect(release()).rejects.toMatchObject(UNAVAILABLE);
  expect([await cutOff.get(a.id), await cutOff.get(b.id)]).toEqual([claim(a), b]);
});

test("a creation whose answer was lost is safe to repeat", async () => {
  const proxy = await newProxy(await newDatabase());
  const store = await storeAt(proxy.url);
  const task = draft();
  const creating = store.create(task.id, () => {
    proxy.loseAnswerTo("COMMIT");
    return task;
  });
  await expect(creating).rejects.toMatchObject(UNAVAILABLE);
  expect(await store.create(task.id, () => draft({ id: task.id, summary: "Again" }))).toEqual({
    task,
    created: false,
  });
});

test.each([
  ["a wrong password", { password: "hunter2" }, /authentication failed.*Check the user and the password/],
  ["a missing database", { pathname: "missing" }, /does not exist.*Create the database/],
])("%s is named, with the next step", async (_, change, message) => {
  const url = Object.assign(new URL(await newDatabase()), change);
  const error = await (await storeAt(url.href)).now().catch((refusal) => refusal);
  expect(error).toMatchObject({ ...UNAVAILABLE, message: expect.stringMatching(message) });
  expect(inspect(error)).not.toContain(url.password);
});
