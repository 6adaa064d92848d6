import fc from "fast-check";
import { expect, test } from "vitest";
import { fitting, pageOf } from "../../src/core/paging.ts";
import { headWithin, jsonBytes } from "../../src/core/text.ts";

const seeded = { seed: 1, numRuns: 60 };
const anyText = fc.string({ unit: "binary", maxLength: 40 });
const longText = fc.tuple(anyText, fc.nat(600)).map(([piece, times]) => piece.repeat(times));

test("pages stay under the limit, and joined they give the whole again", () => {
  const rows = fc.array(fc.record({ n: fc.nat(), note: anyText }, { noNullPrototype: true }), {
    maxLength: 300,
    size: "max",
  });
  fc.assert(
    fc.property(rows, longText, longText, (items, text, inner) => {
      const parts = [{ items }, { text }, { nested: { inner } }];
      const pages = [pageOf({ items: [], text: "" }, parts)];
      while (pages.at(-1).next_cursor)
        pages.push(pageOf({ items: [], text: "" }, parts, pages.at(-1).next_cursor));
      expect(Math.max(...pages.map(jsonBytes))).toBeLessThan(9_990);
      expect(pages.flatMap((page) => page.items)).toEqual(items);
      expect(pages.map((page) => page.text).join("")).toBe(text);
      expect(pages.map((page) => page.nested?.inner ?? "").join("")).toBe(inner);
    }),
    seeded,
  );
});

test("a cursor still holds when an earlier list has grown", () => {
  const text = "0123456789".repeat(1500);
  const first = pageOf({}, [{ history: [1] }, { text }]);
  expect(first.text + pageOf({}, [{ history: [1, 2, 3] }, { text }], first.next_cursor).text).toBe(text);
});

test("a cut never splits a character, and always fits", () => {
  fc.assert(
    fc.property(longText, fc.integer({ min: 2, max: 3000 }), (text, bytes) => {
      const start = headWithin(text, bytes);
      expect([text.startsWith(start), start.isWellFormed(), jsonBytes(start) <= bytes]).toEqual([
        true,
        true,
        true,
      ]);
    }),
    seeded,
  );
});

test("a list always makes progress", () => {
  expect(fitting(["x".repeat(20_000), "y"], {})).toHaveLength(1);
});
