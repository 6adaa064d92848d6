// The queue directory as other programs, people and crashes leave it.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { uuidOf } from "../../src/core/ids.ts";
import { rowOf } from "../../src/core/index/rows.ts";
import { TASK_FILE_BYTES_MAX } from "../../src/core/limits.ts";
import { encode } from "../../src/store/codec/record.ts";
import { entryOf, wholeRowOf } from "../../src/store/files/entry.ts";
import { loadSnapshot, saveSnapshot } from "../../src/store/files/snapshot.ts";
import { lockTask } from "./contract.ts";
import { scratchQueue } from "./queue.ts";
import { ALL, add, BOARD, claim, draft, idsOf, markedIds, setting, T0 } from "./tasks.ts";

const EVERYWHERE = { ...ALL, locations: ["queue", "archive", "dead-letters"] };
const nameOf = ({ id }) => `20260302-091507-${id.slice(0, 8)}.yml`;
const foreign = (id, status = "approved") => `id: '${id}'\ntarget_agent: builder\nstatus: ${status}\n`;
const statuses = async (store) => (await store.list(EVERYWHERE)).rows.map((row) => row.status);
const modeOf = (path) => fs.statSync(path).mode & 0o777;

/** Spies on a function of node:fs for the rest of the test. */
function spyOnFs(name, fake = undefined) {
  const spy = vi.spyOn(fs, name);
  if (fake) spy.mockImplementation(fake);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}

const noWatchesLeft = () =>
  spyOnFs("watch", () => {
    throw Object.assign(new Error("ENOSPC"), { code: "ENOSPC", syscall: "watch" });
  });

describe("the sample queue", () => {
  test("is listed, and no file is changed by that", async () => {
    const q = scratchQueue({ withSamples: true });
    const before = q.taskFiles().map(q.read);
    const store = q.open();
    const { rows } = await store.list({ ...ALL, unexpiredAt: Date.UTC(2027, 0) });
    expect(rows.map(({ uuid }) => uuid.slice(0, 8)).join(" ")).toBe(
      "71b83e59 60a72d48 5f961c37 4e850b26 12e45678 3d74fa15 1b52d8f3 0a41c7e2 a4eb618c 93da507b",
    );
    expect(await store.list(EVERYWHERE)).toMatchObject({ total: 13, damaged: [] });
    expect(q.taskFiles().map(q.read)).toEqual(before);
  });

  test("has each task written back to the file that it was read from", async () => {
    const q = scratchQueue({ withSamples: true });
    const names = q.taskFiles();
    for (const name of names) {
      await q.open().update(q.read(name).slice(4, 40), claim);
      expect(q.read(name)).toContain("note: Claimed");
    }
    expect(q.taskFiles()).toEqual(names);
  });
});

describe("file names", () => {
  test("tasks that would share a name do not", async () => {
    const q = scratchQueue();
    const store = q.open();
    const twin = () => add(store, { id: `aaaaaaaa${randomUUID().slice(8)}` });
    await store.update((await twin()).id, setting({ queue_location: "archive" }));
    await Promise.all([twin(), twin()]);
    expect(q.taskFiles()).toEqual([
      "20260302-091508-aaaaaaaa.yml",
      "20260302-091509-aaaaaaaa.yml",
      "archive/20260302-091507-aaaaaaaa.yml",
    ]);
  });

  test.each(["intro.yml", "20260101-000000-00000000.yml", "archive/a b.yml"])(
    "%s is found at once",
    async (name) => {
      const q = scratchQueue();
      const store = q.open();
      const id = randomUUID();
      await add(store, { summary: `Mentions ${id}` });
      q.write(name, foreign(id.toUpperCase()));
      expect(await store.get(id)).toMatchObject({ id, status: "approved" });
      fs.renameSync(q.path(name), q.path("renamed.yml"));
      expect(await store.create(id, () => draft({ id }))).toMatchObject({ created: false });
    },
  );

  test.each([
    ["the root over the archive", (task) => ["odd.yml", `archive/${nameOf(task)}`]],
    ["the archive over dead letters", (task) => [`archive/${nameOf(task)}`, `dead-letters/${nameOf(task)}`]],
    ["the regular name over the dispatcher's stray", (task) => [nameOf(task), `${task.id}.yml`]],
    ["even an archived file over that stray", (task) => [`archive/${nameOf(task)}`, `${task.id}.yml`]],
  ])("of two files with one id, it takes %s", async (_, names) => {
    const task = draft();
    for (const first of ["get", "list", "marks"]) {
      const q = scratchQueue();
      const [winner, loser] = names(task);
      q.write(winner, foreign(task.id, "parked"));
      q.write(loser, foreign(task.id));
      const store = q.open();
      await store[first]({ get: task.id, list: ALL, marks: BOARD }[first]);
      expect(await store.get(task.id)).toMatchObject({ status: "parked" });
      expect(await statuses(store)).toEqual(["parked"]);
      expect(await store.marks(BOARD)).toEqual([]);
    }
  });

  test("a move never overwrites another file", async () => {
    const q = scratchQueue();
    const store = q.open();
    const task = await add(store, { status: "approved" });
    const squatter = foreign(randomUUID());
    q.write(`archive/${nameOf(task)}`, squatter);
    const moving = store.update(task.id, setting({ queue_location: "archive", status: "failed" }));
    await expect(moving).rejects.toMatchObject({ code: "conflict" });
    expect(q.read(`archive/${nameOf(task)}`)).toBe(squatter);
    expect(await markedIds(store, BOARD)).toEqual([task.id]);
  });

  test("a move that a crash cut short can be made again", async () => {
    const q = scratchQueue();
    const store = q.open();
    const task = await add(store);
    const giveUp = setting({ queue_location: "dead-letters", status: "failed" });
    q.write(`dead-letters/${nameOf(task)}`, encode(giveUp(task)));
    expect(await store.get(task.id)).toEqual(task);
    await store.update(task.id, giveUp);
    expect(q.taskFiles()).toEqual([`dead-letters/${nameOf(task)}`]);
  });

  test("nothing escapes its directory", async () => {
    const store = scratchQueue().open();
    for (const attempt of [
      ...["../x", "/x", "a/../../x", "", "a\0"].map(
        (name) => () => store.files.write(randomUUID(), name, ""),
      ),
      () => store.files.read("..", "x"),
      () => store.documents.put("..", "x", 1),
      () => store.documents.get("x", "../x"),
      () => store.create("../x", draft),
    ]) {
      await expect(attempt()).rejects.toMatchObject({ code: "invalid_input" });
    }
    await expect(store.update("../x", claim)).rejects.toMatchObject({ code: "not_found" });
  });
});

describe("modes", () => {
  test("records are as open as the umask allows and keep their mode; the home is private", async () => {
    const q = scratchQueue();
    const home = q.path(".taskyard");
    const store = q.open({ home });
    const task = await add(store);
    await store.files.append(task.id, "1/log", "x");
    fs.mkdirSync(join(q.root, "directory"));
    fs.writeFileSync(join(q.root, "file"), "");
    const file = q.path(nameOf(task));
    expect([q.queue, file].map(modeOf)).toEqual(
      ["directory", "file"].map((name) => modeOf(join(q.root, name))),
    );
    expect(
      [home, join(home, "runs", task.id, "1"), join(home, "runs", task.id, "1/log")].map(modeOf),
    ).toEqual([0o700, 0o700, 0o600]);
    for (const mode of [0o600, 0o666]) {
      fs.chmodSync(file, mode);
      await store.update(task.id, claim);
      expect(modeOf(file)).toBe(mode);
    }
  });
});

describe("damage", () => {
  test.each([
    ["bad YAML", (path) => fs.appendFileSync(path, "]: [")],
    ["an empty file", (path) => fs.writeFileSync(path, "")],
    ["Latin-1", (path) => fs.appendFileSync(path, "note: caf\xe9\n", "latin1")],
    ["a file past 4 MB", (path) => fs.truncateSync(path, TASK_FILE_BYTES_MAX + 1)],
    ["a named pipe", (path) => execFileSync("sh", ["-c", 'rm "$0" && mkfifo "$0"', path])],
  ])("%s is named, left alone, not absent, and hides nothing", async (_, damage) => {
    const q = scratchQueue();
    const store = q.open();
    const [bad, good] = [
      await add(store, { status: "approved" }),
      await add(store, { status: "approved" }, T0 + 1),
    ];
    const file = q.path(nameOf(bad));
    damage(file);
    const { ctimeMs } = fs.statSync(file);
    for (const hasPointers of [true, false]) {
      if (!hasPointers) q.remove(".ids");
      for (const call of [
        () => store.create(bad.id, () => bad),
        () => store.get(bad.id),
        () => store.update(bad.id, claim),
      ]) {
        await expect(call()).rejects.toMatchObject({
          code: "store_unavailable",
          message: expect.stringContaining(file),
        });
      }
    }
    expect(await store.list(ALL)).toMatchObject({ total: 1, damaged: [{ file }] });
    expect(await markedIds(store, BOARD)).toEqual([good.id]);
    expect(await store.take([BOARD], claim)).toMatchObject({ id: good.id });
    expect(q.logged).toEqual([expect.stringContaining(file)]);
    expect(fs.statSync(file).ctimeMs).toBe(ctimeMs);
    q.remove(nameOf(bad));
    q.write(nameOf(bad), encode(bad));
    await expect.poll(() => store.list(ALL)).toMatchObject({ total: 2, damaged: [] });
  });

  test("a damaged document hides no other", async () => {
    const q = scratchQueue();
    const { documents } = q.open();
    await documents.put("pause", "good", 1);
    fs.writeFileSync(join(q.home, "documents/pause/bad.json"), "{");
    expect(await documents.list("pause")).toEqual(new Map([["good", 1]]));
    await expect(documents.get("pause", "bad")).rejects.toThrow("bad.json is damaged");
  });

  test("a queue that is no directory is refused", () => {
    const q = scratchQueue();
    fs.writeFileSync(q.queue, "");
    expect(q.open).toThrow(expect.objectContaining({ code: "store_unavailable" }));
  });
});

describe("pointers and marks", () => {
  test.each([".ids", ".marks", ".journal", ".locks"])(
    "%s can be deleted under a running store",
    async (name) => {
      const q = scratchQueue();
      const store = q.open();
      const task = await add(store, { id: uuidOf("named"), status: "approved" });
      await store.list(ALL);
      q.remove(name);
      expect(await store.create(task.id, () => draft({ id: task.id }, 0))).toEqual({ task, created: false });
      expect(await q.open().take([BOARD], claim)).toMatchObject({ id: task.id });
      expect(await statuses(store)).toEqual(["in-progress"]);
    },
  );

  test("those that a power cut has lost are back after the restart, and old records are not read for it", async () => {
    const q = scratchQueue();
    const task = await add(q.open(), { id: uuidOf("named"), status: "approved" });
    const restart = () => {
      const [check] = fs.readdirSync(q.path(".ids/.checked"));
      q.remove(`.ids/.checked/${check}`);
      q.write(".ids/.checked/an-earlier-boot", "");
      q.remove(`.ids/${task.id}`);
      q.remove(`.marks/${BOARD}`);
      return q.open();
    };
    const store = restart();
    expect(await store.create(task.id, () => draft({ id: task.id }, 0))).toEqual({ task, created: false });
    expect(await markedIds(store, BOARD)).toEqual([task.id]);

    q.remove(".ids/.checked/an-earlier-boot");
    const later = restart();
    const { statSync } = fs;
    spyOnFs("statSync").mockImplementation((path, options) =>
      path.endsWith(".yml") ? { ctimeMs: 0 } : statSync(path, options),
    );
    expect(await later.marks(BOARD)).toEqual([]);
  });

  test("a pointer to no file is an absent task", async () => {
    const q = scratchQueue();
    const store = q.open();
    const task = await add(store, { status: "approved" });
    q.remove(nameOf(task));
    expect(await markedIds(store, BOARD)).toEqual([]);
    expect(await store.marks(BOARD)).toEqual([]);
    expect(await store.create(task.id, () => task)).toMatchObject({ created: true });
  });

  test("create, get, update and a warm list read no directory", async () => {
    // Holds back the sweep, which does.
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const store = scratchQueue().open();
    await add(store);
    await store.list(ALL);
    const readdir = spyOnFs("readdirSync");
    const { id } = await add(store);
    await store.update((await store.get(id)).id, claim);
    expect((await store.list(ALL)).total).toBe(2);
    expect(readdir).not.toHaveBeenCalled();
  });

  test("a stale mark is removed, but not while a writer may be about to need it", async () => {
    const q = scratchQueue();
    const store = q.open();
    const task = await add(store, { status: "approved" });
    const release = await lockTask(store, task.id);
    q.write(nameOf(task), foreign(task.id, "completed"));
    expect(await markedIds(store, BOARD)).toEqual([]);
    expect(idsOf(await store.marks(BOARD))).toEqual([task.id]);
    await release();
    expect(await store.take([BOARD], claim)).toBeUndefined();
    expect(fs.readdirSync(q.path(".marks"))).toEqual([".complete"]);
  });

  test("a lock that is never freed is given up", async () => {
    const q = scratchQueue();
    const store = q.open({ lockWaitMs: 50 });
    const { id } = await add(store);
    const release = await lockTask(store, id);
    await expect(store.update(id, claim)).rejects.toMatchObject({
      code: "store_unavailable",
      message: expect.stringContaining(q.path(`.locks/${id}.lock`)),
    });
    await release();
  });
});

describe("other programs' edits", () => {
  describe.each([
    ["with watches", () => {}],
    ["with no watches left", noWatchesLeft],
  ])("%s", (_, prepare) => {
    test("reach the listing and the marks", async () => {
      prepare();
      const q = scratchQueue();
      const store = q.open();
      const id = randomUUID();
      const shows = (expected) => expect.poll(() => statuses(store)).toEqual(expected);
      await store.marks(BOARD);
      await shows([]);
      q.write("a.yml", foreign(id, "submitted"));
      await shows(["submitted"]);
      q.write("a.yml", foreign(id, "approved "));
      await expect.poll(() => markedIds(store, BOARD)).toEqual([id]);
      q.remove("a.yml");
      q.write("archive/a.yml", foreign(id, "failed"));
      await shows(["failed"]);
      q.remove("archive");
      await shows([]);
    });

    test("reach a watcher, as ours do", async () => {
      prepare();
      const q = scratchQueue();
      const heard = [];
      q.open().watch((uuid) => heard.push(uuid));
      const { id } = await add(q.open());
      await expect.poll(() => heard).toContain(id);
      heard.length = 0;
      q.write("a.yml", foreign(randomUUID()));
      await expect.poll(() => heard).toContain(undefined);
    });
  });

  test("reach the marks of a process that only watches", async () => {
    const q = scratchQueue();
    const store = q.open();
    const id = randomUUID();
    await store.marks(BOARD);
    const marksWhenTold = new Promise((resolve) => store.watch(() => resolve(markedIds(store, BOARD))));
    q.write("a.yml", foreign(id));
    expect(await marksWhenTold).toEqual([id]);
  });

  test("reach the marks once the task's lock is free", async () => {
    const q = scratchQueue();
    const store = q.open();
    const task = await add(store);
    const release = await lockTask(store, task.id);
    q.write(nameOf(task), foreign(task.id));
    expect(await statuses(store)).toEqual(["approved"]);
    expect(await store.marks(BOARD)).toEqual([]);
    await release();
    await expect.poll(() => markedIds(store, BOARD)).toEqual([task.id]);
  });

  test("our own writes are listed at once without watches, also as the journal starts over", async () => {
    noWatchesLeft();
    const q = scratchQueue();
    const [writer, reader] = [q.open(), q.open()];
    const { id } = await add(writer);
    for (const status of ["approved", "parked", "failed", "completed"]) {
      if (status === "failed") fs.appendFileSync(q.path(".journal"), "\n".repeat(2 ** 20));
      await writer.update(id, setting({ status }));
      expect(await statuses(reader)).toEqual([status]);
    }
    expect(fs.statSync(q.path(".journal")).size).toBeLessThan(1000);
  });
});

describe("the snapshot", () => {
  async function listedOnce() {
    const q = scratchQueue({ withSamples: true });
    const youngest = Math.max(...q.taskFiles().map((name) => fs.statSync(q.path(name)).ctimeMs));
    await expect.poll(() => Date.now() - youngest).toBeGreaterThan(50);
    const store = q.open();
    const listing = await store.list(EVERYWHERE);
    await store.close();
    return { q, listing, snapshot: join(q.home, "index.snapshot") };
  }

  test("gives back every row as it was", async () => {
    const text = fc.oneof(
      fc.string({ unit: "binary", maxLength: 6 }),
      fc.constantFrom("a\nb", '"', "\ud800"),
    );
    const maybe = (value) => fc.option(value, { nil: undefined });
    const run = fc.record({ started: fc.nat(), model: maybe(text) });
    const own = {
      uuid: text,
      id: text,
      summary: text,
      created: maybe(fc.integer()),
      expires: maybe(fc.nat()),
    };
    const common = { cwd: maybe(fc.constantFrom("/a", "/b")), after: fc.array(text, { maxLength: 1 }) };
    const rows = fc
      .sample(fc.record({ ...own, ...common, runs: fc.array(run, { maxLength: 2 }) }), {
        seed: 7,
        numRuns: 200,
      })
      .map((fields) => ({ ...rowOf(draft()), ...fields }));
    const entries = rows.map((row, i) => entryOf(`${i}.yml`, i % 2 ? [i, 2, 3, 2 ** 41] : undefined, row));
    const path = join(scratchQueue().root, "snapshot");
    saveSnapshot(path, "queue", entries);
    const loaded = loadSnapshot(path, "queue");
    expect(loaded).toEqual(entries);
    expect(loaded.map(wholeRowOf)).toEqual(rows);
  });

  test("that is being rebuilt leads a task's pointer to the file that counts", async () => {
    const q = scratchQueue();
    const store = q.open();
    const task = await add(store);
    q.write(`${task.id}.yml`, foreign(task.id, "failed"));
    q.write(`.ids/${task.id}`, `${task.id}.yml`);
    await store.list(EVERYWHERE);
    expect(await store.get(task.id)).toEqual(task);
  });

  test("spares a new process all files but the changed", async () => {
    const { q } = await listedOnce();
    q.write("intro-video.yml", q.read("intro-video.yml").replace("approved", "approvex"));
    q.remove("archive");
    const open = spyOnFs("openSync");
    expect(await q.open().list(EVERYWHERE)).toMatchObject({ total: 12, counts: { approvex: 1 } });
    expect(
      open.mock.calls.map(([path]) => path).filter((path) => /\.yml$/.test(path) && fs.existsSync(path)),
    ).toEqual([q.path("intro-video.yml")]);
  });

  test.each([
    ["empty", () => ""],
    ["cut short", (text) => text.slice(0, 500)],
    ["altered", (text) => text.replaceAll("approved", "rejected")],
  ])("is ignored when %s", async (_, corrupt) => {
    const { q, listing, snapshot } = await listedOnce();
    fs.writeFileSync(snapshot, corrupt(fs.readFileSync(snapshot, "utf8")));
    expect(await q.open().list(EVERYWHERE)).toEqual(listing);
  });
});
