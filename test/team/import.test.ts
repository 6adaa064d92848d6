import { readdirSync, readFileSync } from "node:fs";
import { join as path } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cardOf, inDependencyOrder } from "../../src/core/team/foreign-board.ts";
import { newYard } from "../support/yard.ts";
import { join, leadOf } from "./support.ts";

const card = (id, rest = {}) => ({
  id,
  subject: `Step ${id}`,
  description: "",
  status: "pending",
  owner: "",
  blockedBy: [],
  ...rest,
});

function writeBoard(yard, folder, cards) {
  for (const one of cards) yard.write(`${folder}/task_${one.id}.json`, JSON.stringify(one, null, 2));
}

async function importing(yard, ...args) {
  const { stdout, exitCode } = await yard.cli(["--json", "import", ...args]);
  return { ...JSON.parse(stdout), exitCode };
}

test("a board is taken over once, with its dependencies, and is not touched", async () => {
  const yard = newYard();
  writeBoard(yard, "app/.tasks", [
    card(1, { status: "completed", owner: "alice" }),
    card(2, { status: "in_progress", owner: "bob" }),
    card(3, { blockedBy: [10] }),
    card(4, { blockedBy: ["2"] }),
    card(5, { owner: "carol" }),
    card(10, { blockedBy: [1], description: "In detail." }),
  ]);
  const source = path(yard.work, "app/.tasks");
  const contents = () => readdirSync(source).map((name) => [name, readFileSync(path(source, name), "utf8")]);
  const before = contents();

  const { imported, notices } = await importing(yard, "app/.tasks");
  expect(Object.fromEntries(imported.map(({ id, state }) => [id, state]))).toEqual({
    "task-1": "accepted",
    "task-2": "unknown",
    "task-3": "approved",
    "task-4": "approved",
    "task-5": "approved",
    "task-10": "approved",
  });
  expect(notices).toEqual([expect.stringContaining("carol")]);
  const [lead, bob] = await Promise.all([leadOf(yard), join(yard, "bob")]);
  expect((await lead.query("get", "task-1")).history.at(-1).note).toContain("Imported from");
  expect(await bob.claim()).toMatchObject({
    task: { id: "task-10", cwd: path(yard.work, "app") },
    prompt: "Step 10\n\nIn detail.",
  });
  expect(await bob.claim()).toMatchObject({ task: null });
  await lead.control("reconcile", "task-2", 1, { outcome: "completed", note: "It was done" });
  await lead.control("accept", "task-2", 1);
  expect(await bob.claim()).toMatchObject({ task: { id: "task-4" } });

  expect(await importing(yard, "app")).toMatchObject({ exitCode: 0, imported: [], existing: 6 });
  expect(contents()).toEqual(before);

  writeBoard(yard, "other", [card(0), card(1, { subject: "Another board's first" })]);
  expect(await importing(yard, "other")).toMatchObject({
    code: "conflict",
    error: expect.stringContaining("--prefix"),
  });
  expect(await lead.query("get", "task-0")).toMatchObject({ code: "not_found" });
  yard.write("other/task_2.json", "{ half");
  yard.write("other/task_3.JSON", `\ufeff${JSON.stringify(card(3))}\r\n`);
  expect(await importing(yard, "other", "--prefix", "o", "--to", "coder")).toMatchObject({
    exitCode: 1,
    imported: ["o0", "o1", "o3"].map((id) => ({ id, target_agent: "coder" })),
    skipped: [expect.stringContaining("task_2.json cannot be read")],
  });
});

test.each([
  [
    "a cycle",
    [card(2, { blockedBy: [3] }), card(3, { blockedBy: [4] }), card(4, { blockedBy: [3] })],
    ": 3 → 4 → 3.",
  ],
  ["a missing dependency", [card(2, { blockedBy: [9] })], "task 2 is blocked by 9"],
  [
    "an unreadable dependency",
    [card(2, { status: "soon" }), card(3, { blockedBy: [2] })],
    "task_2.json: status must be",
  ],
  ["an owner that is no name", [card(2, { owner: "../x" })], "task_2.json, owner"],
])("a board with %s is refused whole", async (_, cards, message) => {
  const yard = newYard();
  writeBoard(yard, ".tasks", [card(1), ...cards]);
  expect(await importing(yard, ".tasks")).toMatchObject({
    exitCode: 1,
    code: "invalid_input",
    error: expect.stringContaining(message),
  });
  expect(readdirSync(yard.queue).filter((name) => name.endsWith(".yml"))).toEqual([]);
});

test("a card is read however its keys and words are spelt", () => {
  const typed = {
    ID: " 7",
    Subject: "S ",
    Status: "In Progress",
    owner: null,
    blocked_by: [1, "2"],
    extra: 1,
  };
  expect(cardOf(typed, "f")).toEqual({
    file: "f",
    id: "7",
    prompt: "S",
    status: "in_progress",
    blockedBy: ["1", "2"],
    blocks: [],
  });
});

test("cards are ordered after all that they wait for, or a true cycle is named", () => {
  const id = fc.nat(7).map(String);
  const edges = fc.array(fc.record({ first: id, later: id, asBlocks: fc.boolean() }), { maxLength: 10 });
  fc.assert(
    fc.property(edges, (edges) => {
      const cards = Array.from({ length: 8 }, (_, n) => cardOf(card(n), `${n}`));
      for (const { first, later, asBlocks } of edges) {
        if (asBlocks) cards[first].blocks.push(later);
        else cards[later].blockedBy.push(first);
      }
      const order = inDependencyOrder(cards);
      if (Array.isArray(order)) {
        const ids = order.map(({ id }) => id);
        expect(new Set(ids).size).toBe(8);
        for (const { first, later } of edges) expect(ids.indexOf(first)).toBeLessThan(ids.indexOf(later));
        return;
      }
      const cycle = order.message.match(/\d/g);
      expect(cycle.at(-1)).toBe(cycle[0]);
      for (const [at, first] of cycle.slice(1).entries())
        expect(edges).toContainEqual(expect.objectContaining({ first, later: cycle[at] }));
    }),
    { seed: 6 },
  );
});
