// What every store must do.
import { randomUUID } from "node:crypto";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { tags } from "../../src/core/index/marks.ts";
import { rowOf, sortKey } from "../../src/core/index/rows.ts";
import { TASK_FILE_BYTES_MAX } from "../../src/core/limits.ts";
import { Refusal } from "../../src/core/refusal.ts";
import { inputSchema } from "../../src/core/task/input.ts";
import { withAccount } from "../../src/core/task/task.ts";
import { DAY_MS } from "../../src/core/time.ts";
import type { Store } from "../../src/store/store.ts";
import { ALL, add, BOARD, claim, draft, idsOf, markedIds, noting, payload, setting, T0 } from "./tasks.ts";

/** Empty data. Each `open` gives another handle on it; the suite closes those, then calls `dispose`. */
export interface Fixture {
  open(): Store | Promise<Store>;
  dispose?(): unknown;
}

const account = (input) => ({ format: 1, runs: [], input: inputSchema.parse({ cwd: "/work", ...input }) });

/** Resolves once `hold` has entered its callback, to the function that lets it go on. */
function entered(hold) {
  return new Promise((ready, fail) => {
    const done = hold(() => new Promise((go) => ready(() => Promise.all([go(), done]))));
    done.catch(fail);
  });
}

export const lockTask = (store, id) => entered((wait) => store.update(id, (task) => wait().then(() => task)));

export function storeContract(name: string, factory: () => Fixture | Promise<Fixture>): void {
  describe(`${name} keeps the store's contract`, () => {
    let fixture: Fixture;
    let store: Store;
    let other: Store;

    beforeEach(async () => {
      fixture = await factory();
      store = await fixture.open();
      other = await fixture.open();
    });

    afterEach(async () => {
      await store.close();
      await other.close();
      await fixture.dispose?.();
    });

    describe("create and get", () => {
      test("a task reads back as it was made, from any handle", async () => {
        const task = draft({
          payload: payload({ description: "no\n\0\ud800\u2028'\" #: " }),
          taskyard: account({ options: { "": [1.5, null], "a: b": { on: "1:30" } } }),
        });
        expect(await store.create(task.id, () => task)).toEqual({ task, created: true });
        expect(await other.get(task.id)).toEqual(task);
        expect(await other.source(task.id)).toEqual({
          text: expect.stringContaining("created: 2026-03-02 09:15:07.482000+00:00\n"),
          filename: `20260302-091507-${task.id.slice(0, 8)}.yml`,
          location: "queue",
        });
      });

      test("a task that does not exist is absent", async () => {
        await add(store);
        const id = randomUUID();
        expect([await store.get(id), await store.source(id)]).toEqual([undefined, undefined]);
        await expect(store.update(id, claim)).rejects.toMatchObject({ code: "not_found" });
      });

      test("of many creations at once, one is made", async () => {
        const id = randomUUID();
        let made = 0;
        const make = () => draft({ id, summary: `Number ${++made}` });
        const answers = await Promise.all([store, other, store, other].map((s) => s.create(id, make)));
        expect(answers.filter(({ created }) => created)).toHaveLength(1);
        expect(answers.map(({ task }) => task.summary)).toEqual(Array(4).fill("Number 1"));
      });

      test("a refused creation leaves the id free", async () => {
        const task = draft();
        const refusal = new Refusal("blocked", "no");
        await expect(store.create(task.id, () => Promise.reject(refusal))).rejects.toBe(refusal);
        expect(await store.create(task.id, () => task)).toMatchObject({ created: true });
      });

      test("rules are given the store's clock", async () => {
        const times = [await store.now()];
        const id = randomUUID();
        await store.create(id, (now) => draft({ id }, times[times.push(now) - 1]));
        await store.update(id, (task, now) => times.push(now) && task);
        times.push(await store.now());
        expect(times).toEqual(times.toSorted());
        expect(Math.abs(times[0] - Date.now())).toBeLessThan(DAY_MS);
      });
    });

    test("import keeps a record as it is, and replaces only the one that is expected", async () => {
      const id = randomUUID();
      const text = `# By hand\r\nid: ${id}\r\nstatus: approved\r\ntarget_agent: builder\r\nsize: 1.50\r\n`;
      const first = { text, filename: "by-hand.yml", location: "queue" };
      const second = { ...first, text: text.replace("approved", "failed"), location: "dead-letters" };
      expect([await store.import(first, second), await store.import(first)]).toEqual([false, true]);
      expect([await other.source(id), await markedIds(other, BOARD)]).toEqual([first, [id]]);
      expect([await store.import(second), await store.import(second, second)]).toEqual([false, false]);
      expect(await store.import(second, first)).toBe(true);
      expect([await other.source(id), await other.marks(BOARD)]).toEqual([second, []]);
      await expect(store.import({ ...first, text: "id: [" })).rejects.toMatchObject({
        code: "invalid_input",
      });
    });

    describe("update", () => {
      test("returns what the next reader sees, and removes a key set to undefined", async () => {
        const { id } = await add(store, { parked_from: "approved" });
        await other.get(id);
        const changed = await store.update(id, (t) =>
          withAccount({ ...t, parked_from: undefined }, { owner: "a" }),
        );
        expect(changed.taskyard.owner).toBe("a");
        expect(await other.get(id)).toEqual(changed);
        expect((await other.source(id)).text).not.toMatch(/parked_from|queue_location/);
      });

      test("loses none of many changes at once", async () => {
        const { id } = await add(store);
        const notes = Array.from({ length: 30 }, (_, i) => `note ${i}`);
        await Promise.all(notes.map((note, i) => (i % 2 ? store : other).update(id, noting(note))));
        expect((await store.get(id)).history.map(({ note }) => note).sort()).toEqual(
          ["Queued", ...notes].sort(),
        );
      });

      test.each([
        ["a refusal", () => new Refusal("wrong_state", "no"), { code: "wrong_state" }],
        ["a bug", () => Promise.reject(new TypeError("oops")), { name: "TypeError" }],
        [
          "a record too large",
          (t) => claim(noting("x".repeat(TASK_FILE_BYTES_MAX))(t)),
          { code: "limit_exceeded" },
        ],
      ])("%s changes nothing and frees the lock", async (_, change, error) => {
        const task = await add(store, { status: "approved" });
        await expect(store.update(task.id, change)).rejects.toMatchObject(error);
        expect(await other.update(task.id, (same) => same)).toEqual(task);
        expect(await markedIds(other, BOARD)).toEqual([task.id]);
      });

      test("a change may use the store", async () => {
        const [a, b] = [await add(store), await add(store, { status: "approved" })];
        const changed = await store.update(a.id, async (task) => {
          const seen = [
            await store.get(a.id),
            ...(await store.marks(BOARD)),
            await store.update(b.id, claim),
          ];
          return { ...task, summary: `${idsOf(seen)} ${(await store.list(ALL)).total}` };
        });
        expect(changed.summary).toBe(`${[a.id, b.id, b.id]} 2`);
      });

      test("what a change wrote elsewhere stays when it refuses, and what failed there spoils nothing", async () => {
        const [a, b] = [await add(store), await add(store)];
        const refusing = store.update(a.id, async () => {
          await store.update(randomUUID(), claim).catch(() => {});
          await Promise.all([store.update(b.id, claim), store.documents.put("pause", "echo", 1)]);
          return new Refusal("blocked", "no");
        });
        await expect(refusing).rejects.toMatchObject({ code: "blocked" });
        expect([await other.get(b.id), await other.documents.get("pause", "echo")]).toEqual([claim(b), 1]);
      });

      test("a held lock delays no reader and no other task", async () => {
        const [a, b] = [await add(store), await add(store)];
        const release = await lockTask(other, a.id);
        const waiting = store.update(a.id, claim);
        await store.update(b.id, claim);
        expect(await store.get(a.id)).toEqual(a);
        await release();
        expect(await waiting).toMatchObject({ status: "in-progress" });
      });

      test.each(["archive", "dead-letters"])(
        "a task moved to %s still exists, and can come back",
        async (to) => {
          const { id } = await add(store);
          const { text } = await store.source(id);
          await store.update(id, setting({ queue_location: to }));
          expect(await other.source(id)).toMatchObject({ text, location: to });
          expect(await other.create(id, () => draft({ id }))).toMatchObject({
            created: false,
            task: { queue_location: to },
          });
          expect((await other.list(ALL)).total).toBe(0);
          expect(idsOf((await other.list({ ...ALL, locations: [to] })).rows)).toEqual([id]);
          await store.update(id, setting({ queue_location: "queue", status: "approved" }));
          expect((await other.list({ ...ALL, locations: ["queue", to] })).rows).toMatchObject([
            { location: "queue", status: "approved" },
          ]);
        },
      );
    });

    describe("marks", () => {
      const approved = (now, priority = "normal", target_agent = "builder") =>
        add(store, { status: "approved", target_agent, payload: payload({ priority }) }, now);

      test("follow each write, in the order of their keys", async () => {
        const [late, early, urgent] = [
          await approved(T0 + 2),
          await approved(T0),
          await approved(T0 + 5, "urgent"),
        ];
        await add(store);
        const marks = await other.marks(BOARD);
        expect(idsOf(marks)).toEqual(idsOf([urgent, early, late]));
        expect(await markedIds(other, BOARD, (key) => key !== marks[1].key)).toEqual(idsOf([urgent, late]));
        expect(await other.marks(BOARD, 2)).toEqual(marks.slice(0, 2));
        await store.update(urgent.id, claim);
        await store.update(late.id, setting({ payload: payload({ priority: "high" }) }));
        expect(idsOf(await other.marks(BOARD))).toEqual(idsOf([late, early]));
        expect(await other.marks(tags.running)).toEqual([]);
      });

      test("take goes by key across tags, past the locked, the refused and the unchanged", async () => {
        const tasks = [];
        for (let i = 0; i < 5; i++) tasks.push(await approved(T0 + i, "normal", i % 2 ? "any" : "builder"));
        const release = await lockTask(other, tasks[0].id);
        const offered = [];
        const taken = await store.take([BOARD, tags.board("any")], (task) => {
          offered.push(task.id);
          return [new Refusal("blocked", "no"), task, claim(task)][offered.length - 1];
        });
        await release();
        expect(offered).toEqual(idsOf(tasks.slice(1, 4)));
        expect(taken).toEqual(claim(tasks[3]));
        expect(await other.get(taken.id)).toEqual(taken);
      });

      test("take sees what others add to a long board, take from it and put back", async () => {
        const tasks = [];
        for (let i = 0; i < 110; i++) tasks.push(await approved(T0 + i));
        const next = async (taker = store) => (await taker.take([BOARD], claim)).id;
        expect([await next(), await next(), await next(other), await next()]).toEqual(
          idsOf(tasks.slice(0, 4)),
        );
        const urgent = await approved(T0 + 999, "urgent");
        expect([await next(), await next()]).toEqual([urgent.id, tasks[4].id]);
        await other.update(tasks[1].id, setting({ status: "approved" }));
        expect([await next(), await next()]).toEqual([tasks[1].id, tasks[5].id]);
      });

      test("take gives each task to one taker", async () => {
        const tasks = [];
        for (let i = 0; i < 12; i++) tasks.push(await approved(T0 + i));
        const taken = [];
        const drain = async (s) => {
          for (let task = await s.take([BOARD], claim); task; task = await s.take([BOARD], claim))
            taken.push(task);
        };
        await Promise.all([store, other, store, other].map(drain));
        expect(idsOf(taken).sort()).toEqual(idsOf(tasks).sort());
      });
    });

    describe("list", () => {
      test("shows another handle's writes at once", async () => {
        expect(await other.list(ALL)).toEqual({ rows: [], total: 0, counts: {}, damaged: [] });
        for (let i = 1; i <= 5; i++) {
          const { id } = await add(store, {}, T0 + i);
          expect((await other.list(ALL)).total).toBe(i);
          const changed = await store.update(id, claim);
          expect((await other.list(ALL)).rows[0]).toEqual(rowOf(changed));
        }
      });

      test.each(["newest", "attention"])("pages through every row in the order %s", async (order) => {
        const statuses = ["submitted", "pending-approval", "in-progress"];
        const rows = [];
        for (let i = 0; i < 130; i++)
          rows.push(rowOf(await add(store, { status: statuses[i % 3] }, T0 + (i % 50))));
        const seen = [];
        for (let page = await store.list({ order, limit: 7 }); page.rows.length > 0; ) {
          expect(page).toMatchObject({ total: 130, rows: { length: Math.min(7, 130 - seen.length) } });
          seen.push(...page.rows);
          page = await store.list({ order, limit: 7, after: sortKey(seen.at(-1), order) });
        }
        expect(seen.map((row) => sortKey(row, order))).toEqual(rows.map((row) => sortKey(row, order)).sort());
      });

      test("filters, and counts by all but the states", async () => {
        const a = await add(store, {
          status: "approved",
          taskyard: account({ backend: "echo", cwd: "/work/a_/x" }),
        });
        const b = await add(store, {
          status: "pending-approval",
          source_agent: "lead",
          summary: "Mend 100% of it",
        });
        const c = await add(store, {
          target_agent: "writer",
          task_type: "docs",
          taskyard: account({ cwd: "/work/ab" }),
        });
        const cases = [
          [{ statuses: ["approved", "submitted"] }, [a, c]],
          [{ backend: "echo" }, [a]],
          [{ under: "/work/a_" }, [a]],
          [{ under: "/work/a" }, []],
          [{ source: "lead" }, [b]],
          [{ target: "writer" }, [c]],
          [{ type: "docs" }, [c]],
          [{ text: "MEND" }, [b]],
          [{ text: "%" }, [b]],
          [{ text: c.id.slice(0, 13) }, [c]],
          [{ rankBelow: rowOf(a).rank }, [b]],
        ];
        for (const [filter, expected] of cases) {
          const { rows } = await store.list({ ...ALL, ...filter });
          expect(idsOf(rows).sort(), JSON.stringify(filter)).toEqual(idsOf(expected).sort());
        }
        expect(
          await store.list({ order: "newest", limit: 0, target: "builder", states: ["approved"] }),
        ).toEqual({
          rows: [],
          total: 1,
          counts: { approved: 1, "pending-approval": 1 },
          damaged: [],
        });
      });

      test("finds a repository's tasks wherever they work", async () => {
        const inRepository = (repository, input) =>
          add(store, { taskyard: { ...account(input), repository } });
        const own = await inRepository("/work", {});
        const cloned = await inRepository(undefined, { repo: "/work", cwd: "." });
        const unrecorded = await inRepository(undefined, { cwd: "/work/old" });
        await inRepository("/work/nested", { cwd: "/work/nested" });
        const remote = await inRepository(undefined, { repo: "https://example.invalid/a.git", cwd: "." });
        const found = async (repository) => idsOf((await store.list({ ...ALL, repository })).rows).sort();
        expect(await found("/work")).toEqual(idsOf([own, cloned, unrecorded]).sort());
        expect(await found("https://example.invalid/a.git")).toEqual([remote.id]);
      });

      test("tells apart, and keeps, texts with NUL and lone surrogates", async () => {
        const texts = ["a\0", "a\ud800", "a\udc00", "a\ufffd", "a\\0", 'a"{,}'];
        const tasks = [];
        for (const text of texts)
          tasks.push(await add(store, { status: text, summary: text, source_agent: text, task_type: text }));
        for (const [i, text] of texts.entries()) {
          for (const filter of [{ text }, { source: text }, { type: text }, { statuses: [text] }]) {
            const listing = await other.list({ ...ALL, ...filter, states: [text] });
            expect(listing).toEqual({
              rows: [rowOf(tasks[i])],
              total: 1,
              counts: { [text]: 1 },
              damaged: [],
            });
          }
        }
      });

      test("hides an expired task unless an open one depends on it", async () => {
        const { id } = await add(store, { status: "completed" });
        const isShown = async (at) =>
          idsOf((await store.list({ ...ALL, unexpiredAt: at })).rows).includes(id);
        const expiry = T0 + 30 * DAY_MS;
        expect([await isShown(expiry - 1), await isShown(expiry)]).toEqual([true, false]);
        const dependent = await add(store, { taskyard: account({ depends_on: [id] }) });
        expect(await isShown(expiry)).toBe(true);
        await store.update(dependent.id, setting({ status: "cancelled" }));
        expect(await isShown(expiry)).toBe(false);
      });
    });

    test("a named lock excludes its own name alone, and is freed by a failure", async () => {
      const { id } = await add(store);
      const release = await entered((wait) => store.withLock(id, wait));
      const order = [];
      const waiting = [store, other].map((s) => s.withLock(id, async () => order.push("same name")));
      await other.withLock("admission", async () => order.push("other name"));
      await other.update(id, claim);
      await release();
      await Promise.all(waiting);
      expect(order).toEqual(["other name", "same name", "same name"]);
      await expect(store.withLock(id, () => Promise.reject(new Error("oops")))).rejects.toThrow("oops");
      expect(await other.withLock(id, async () => 7)).toBe(7);
    });

    test("a change under a named lock is everybody's before the lock is freed", async () => {
      const [a, b] = [await add(store), await add(store)];
      await store.withLock("admission", async () => {
        await Promise.all([a, b, a].map(({ id }) => store.update(id, claim)));
        expect(await other.update(a.id, (same) => same)).toEqual(claim(claim(a)));
      });
    });

    test("watch tells of another handle's writes until it is stopped", async () => {
      const a = await add(store);
      const [stopped, going] = [[], []];
      const stop = other.watch((uuid) => stopped.push(uuid));
      other.watch((uuid) => going.push(uuid));
      // A watch may take a moment to begin, so write until it tells.
      const poke = (id, heard) => expect.poll(() => store.update(id, claim).then(() => heard)).toContain(id);
      await poke(a.id, stopped);
      stop();
      const b = await add(store);
      await poke(b.id, going);
      expect(stopped).not.toContain(b.id);
    });

    test("documents are kept by kind and key", async () => {
      const value = { until: 5, text: "\0\ud800" };
      await store.documents.put("pause", "claude", "old");
      await store.documents.put("pause", "claude", value);
      await store.documents.put("pause", "a.json", [1]);
      await store.documents.put("runner", "claude", 2);
      expect(await other.documents.list("pause")).toEqual(
        new Map([
          ["a.json", [1]],
          ["claude", value],
        ]),
      );
      expect((await other.documents.kinds()).sort()).toEqual(["pause", "runner"]);
      await store.documents.delete("pause", "claude");
      await store.documents.delete("none", "claude");
      expect(await other.documents.get("pause", "claude")).toBeUndefined();
      expect(await other.documents.get("runner", "claude")).toBe(2);
      expect(await other.documents.list("none")).toEqual(new Map());
    });

    test("a task's files are written, appended to and read in part", async () => {
      const { id } = await add(store);
      const name = "2/events.jsonl";
      expect([await other.files.read(id, name), await other.files.size(id, name)]).toEqual([
        undefined,
        undefined,
      ]);
      await store.files.append(id, name, "abc");
      await store.files.append(id, name, Uint8Array.of(0, 255));
      const read = async (...range) => [...(await other.files.read(id, name, ...range))];
      expect(await read()).toEqual([97, 98, 99, 0, 255]);
      expect([await read(1, 2), await read(4, 2 ** 30), await read(9)]).toEqual([[98, 99], [255], []]);
      await store.files.write(id, name, "é");
      expect(await other.files.size(id, name)).toBe(2);
      await store.files.write(id, "empty", "");
      expect(await other.files.read(id, "empty")).toHaveLength(0);
      expect((await other.files.list(id)).sort()).toEqual([name, "empty"]);
      await expect(store.files.write(id, "../x", "")).rejects.toMatchObject({ code: "invalid_input" });
    });

    test("any part of a long file reads back, and appends at once all arrive whole", async () => {
      const id = randomUUID();
      const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, i) => i % 251));
      await store.files.write(id, "log", "");
      await store.files.append(id, "log", bytes.subarray(0, 200_000));
      await store.files.append(id, "log", bytes.subarray(200_000));
      for (const offset of [0, 65_535, 65_536, 199_999, 299_999, 300_000, 2 ** 40]) {
        for (const length of [0, 1, 2, 65_536, 150_000, Infinity]) {
          const part = await other.files.read(id, "log", offset, length);
          expect(part.equals(bytes.subarray(offset, offset + length)), `${offset}+${length}`).toBe(true);
        }
      }
      const lines = Array.from({ length: 20 }, (_, i) => `line ${i}\n`);
      await Promise.all(lines.map((line, i) => (i % 2 ? store : other).files.append(id, "lines", line)));
      expect(`${await store.files.read(id, "lines")}`.split(/(?<=\n)/).sort()).toEqual(lines.sort());
    });
  });
}
