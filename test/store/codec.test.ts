import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { TASK_FILE_BYTES_MAX } from "../../src/core/limits.ts";
import { Refusal } from "../../src/core/refusal.ts";
import { inputSchema } from "../../src/core/task/input.ts";
import { withAccount } from "../../src/core/task/task.ts";
import { dataOf, readDocument } from "../../src/store/codec/document.ts";
import { readOwnStyle } from "../../src/store/codec/own-style-reader.ts";
import { plainRecord } from "../../src/store/codec/plain.ts";
import { decode, encode, rewrite } from "../../src/store/codec/record.ts";
import { unquotedTime } from "../../src/store/codec/scalars.ts";
import { TextCache } from "../../src/store/codec/text-cache.ts";
import { inPython, python } from "./python.ts";
import { draft, noting, payload, setting } from "./tasks.ts";

const SAMPLES = new URL("../samples/queue/", import.meta.url);
const sampleNames = readdirSync(SAMPLES, { recursive: true }).filter((name) => name.endsWith(".yml"));
const sample = (part) =>
  readFileSync(
    new URL(
      sampleNames.find((name) => name.includes(part)),
      SAMPLES,
    ),
    "utf8",
  );

const ID = "id: 0a41c7e2-5b3d-4f68-9a10-7c2e4d8b6f01\n";
const changed = async (text, change) => rewrite(text, change(await decode(text, "queue")));
/** A comment keeps the text from every cache, and from the reader of our own style. */
const afresh = (text) => `# afresh\n${text}`;

describe("decode", () => {
  test.each([
    ["12e45678", { summary: "12e45678", created: "2026-03-04T11:25:07" }],
    ["1b52d8f3", { summary: "no", risk_level: "high" }],
    ["intro-video", { summary: "1:30", created: "2026-02-20T06:00:07.000Z", history: [] }],
    ["93da507b", { status: "complete", created: "2026-02-11T08:00:00Z", result: { output: null } }],
    ["71b83e59", { created: "2026-03-08T12:00:07.000019Z", result: { output: "0123" } }],
  ])("reads the sample %s", async (name, { created = "", ...fields }) => {
    expect(await decode(sample(name), "archive")).toMatchObject({
      ...fields,
      created: expect.stringContaining(created),
      queue_location: "archive",
    });
  });

  test.each([
    ["a BOM", (text) => `\ufeff${text}`],
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["CR", (text) => text.replaceAll("\n", "\r")],
    ["no final newline", (text) => text.trimEnd()],
    ["document markers", (text) => `%YAML 1.1\n---\n${text}...\n`],
  ])("%s makes no difference", async (_, save) => {
    for (const text of [...sampleNames.map(sample), encode(draft())]) {
      const task = await decode(text, "queue");
      expect(await decode(save(text), "queue")).toEqual(task);
      expect(await decode(afresh(await changed(save(text), noting("x"))), "queue")).toEqual(
        noting("x")(task),
      );
    }
  });

  const bomb = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}, *a${i}]\n`).join(
    "",
  );
  test.each([
    ["nothing", "", "not a mapping"],
    ["a list", "- 1\n", "not a mapping"],
    ["no id", "summary: x\n", "id: is missing"],
    ["bad syntax", `${ID}a: 1\nb: "x\n`, /^line \d: /],
    ["two documents", `${ID}---\n${ID}`, "multiple documents"],
    ["an alias bomb", `${ID}a0: &a0 x\n${bomb}`, "aliases expand"],
    ["a long text repeated", `${ID}a: &a ${"x".repeat(100_000)}\nb: [${"*a,".repeat(50)}]`, "aliases expand"],
    ["a cycle", `${ID}a: &a 1\nb: &a [*a]\n`, "*a lies before or inside"],
    ["deep nesting", `${ID}a: ${"[".repeat(200)}${"]".repeat(200)}`, "nested"],
    ["a flood of tokens", `${ID}a: ${"[".repeat(4_000_000)}`, "YAML tokens"],
    ["a merge of no mapping", `${ID}<<: 5\n`, "merge key"],
    ["a newer format", `${ID}taskyard: {format: 3, runs: []}\n`, "upgrade Taskyard"],
    ["too many bytes", `${ID}a: ${"é".repeat(TASK_FILE_BYTES_MAX / 2)}`, "4 MB"],
  ])("%s is damage", async (_, text, cause) => {
    const refusal = await decode(text, "queue");
    expect(refusal.code).toBe("store_unavailable");
    expect(refusal.message).toMatch(cause);
  });

  test("any mangling of a record gives a task that can be changed, or a refusal", async () => {
    const junk = fc.constantFrom(
      ..."\n :-#&*!|>[]{}'\"?,%\t\0\\",
      "*id001",
      "<<: ",
      "\n  ",
      "!!set ",
      "\u2028",
    );
    const edit = fc.tuple(fc.nat(), fc.nat(8), junk);
    const texts = fc.constantFrom(...sampleNames.map(sample), encode(draft()));
    let tasks = 0;
    const survives = fc.asyncProperty(texts, fc.array(edit, { maxLength: 3 }), async (whole, edits) => {
      const splice = (text, [at, cut, put]) =>
        text.slice(0, at % text.length) + put + text.slice((at % text.length) + cut);
      const text = edits.reduce(splice, whole);
      const task = await decode(text, "queue");
      if (task instanceof Refusal) return;
      tasks++;
      expect(await decode(afresh(await rewrite(text, noting("x")(task))), "queue")).toEqual(
        noting("x")(task),
      );
    });
    await fc.assert(survives, { seed: 1, numRuns: 300 });
    expect(tasks).toBeGreaterThan(60);
  });
});

describe("rewrite", () => {
  test.each([
    [
      "keeps comments, order and spelling",
      "# top\n\nstatus: old # why\n# next\nz: {n: 1.0, big: 9007199254740993, t: 2026-01-01t1:02:03.123456789+2}\nd: |\n  a\n  b\n",
      setting({ status: "no" }),
      '# top\n\nstatus: "no" # why\n# next\nz: {n: 1.0, big: 9007199254740993, t: 2026-01-01t1:02:03.123456789+2}\nd: |\n  a\n  b\n',
    ],
    [
      "leaves an alias alone",
      "status: &s a\nsummary: *s\n",
      setting({ status: "b" }),
      "status: b\nsummary: a\n",
    ],
    [
      "leaves an anchor alone",
      "x: &p {priority: high, k: 1}\npayload: *p\n",
      setting({ payload: payload() }),
      "x: {priority: high, k: 1}\npayload:\n  priority: normal\n  k: 1\n",
    ],
    [
      "removes a merged key",
      "payload: {<<: {originating_task_id: a, k: 1}}\n",
      setting({ payload: payload() }),
      "payload:\n  k: 1\n",
    ],
    ["changes the last of a repeated key", "status: a\nstatus: b\n", setting({ status: "c" }), "status: c\n"],
    [
      "writes a mistyped section whole",
      "result: 5\nttl_days: soon\n",
      (task) => ({ ...task, result: { ...task.result, completed_at: "2026-01-02T03:04:05.678Z" } }),
      "result:\n  output: null\n  completed_by: null\n  completed_at: 2026-01-02 03:04:05.678000+00:00\nttl_days: soon\n",
    ],
    [
      "adds no default, and quotes the dispatcher's time",
      "retry_policy: {}\n",
      setting({ retry_policy: { retry_count: 0, next_retry_at: "2026-01-02T03:04:05.678Z" } }),
      'retry_policy:\n  next_retry_at: "2026-01-02T03:04:05.678Z"\n',
    ],
    [
      "appends after odd entries",
      "history: [typed by hand]\n",
      noting("x"),
      'history:\n- typed by hand\n- timestamp: 2026-03-02 09:15:07.482000+00:00\n  status: ""\n  actor: test\n  note: x\n',
    ],
    [
      "quotes text with a tab",
      "summary: 2026-01-01\t01:02:03\n",
      setting({ status: "a" }),
      'summary: "2026-01-01\\t01:02:03"\nstatus: a\n',
    ],
    [
      "adds an account",
      "",
      (task) => withAccount(task, { owner: "a" }),
      "taskyard:\n  format: 1\n  runs: []\n  owner: a\n",
    ],
    ["a move touches nothing", "a:   &x  1\r\n", setting({ queue_location: "archive" }), "a:   &x  1\r\n"],
  ])("%s", async (_, before, change, after) => {
    expect(await changed(ID + before, change)).toBe(ID + after);
  });

  test("keeps a key that was added to a record of ours, and adds no account", async () => {
    const task = draft();
    const added = (text) => text.replace("payload:\n", "payload:\n  ticket: 412\n");
    expect(await changed(added(encode(task)), noting("x"))).toBe(added(encode(noting("x")(task))));
    expect(encode(task)).not.toContain("taskyard");
  });

  test("writes up to 4 MB and no more", async () => {
    const text = encode(draft({ summary: "x" }));
    const ofSize = (bytes) => changed(text, setting({ summary: "x".repeat(bytes - text.length + 1) }));
    expect(await decode(await ofSize(TASK_FILE_BYTES_MAX), "queue")).not.toBeInstanceOf(Refusal);
    await expect(ofSize(TASK_FILE_BYTES_MAX + 1)).rejects.toMatchObject({ code: "limit_exceeded" });
  });

  test("never writes more tokens than it would read", async () => {
    const flood = setting({ payload: payload({ context_refs: Array(110_000).fill("/a") }) });
    await expect(changed(ID, flood)).rejects.toMatchObject({ code: "limit_exceeded" });
  });

  test.each([encode(draft()), ID])("never writes what it could not read", async (text) => {
    const nested = (depth) => (task) =>
      withAccount(task, {
        session: { id: "s", state: JSON.parse(`${"[".repeat(depth)}1${"]".repeat(depth)}`) },
      });
    expect(await decode(afresh(await changed(text, nested(97))), "queue")).not.toBeInstanceOf(Refusal);
    await expect(changed(text, nested(98))).rejects.toMatchObject({ code: "limit_exceeded" });
    await expect(changed(text, (task) => withAccount(task, { runs: [{}] }))).rejects.toThrow(
      "taskyard.runs.0",
    );
  });
});

test("plainRecord gives every key, with times as Python spells them", () => {
  expect(plainRecord(sample("71b83e59"), "Z")).toMatchObject({
    created: "2026-03-08T12:00:07.000019Z",
    payload: { ticket: { labels: ["tls", "on"], due: "2026-03-13", checksum: "9007199254740993" } },
    history: { 1: { timestamp: "2026-03-08T12:02:07.002641+00:00" } },
    cost_estimate: 1,
  });
  expect(plainRecord("a: 2026-01-01 03:00:00 +2\nb: 2026-01-01 03:00:00.5\nc: .inf\n", "+00:00")).toEqual({
    a: "2026-01-01T01:00:00+00:00",
    b: "2026-01-01T03:00:00.500000+00:00",
    c: ".inf",
  });
});

test("the cache forgets what was used longest ago", () => {
  const cache = new TextCache(8);
  for (const text of ["aa", "bb", "cc", "dd"]) cache.set(text, text);
  cache.get("aa");
  cache.set("ee", "ee");
  expect(["aa", "bb", "ee"].map((text) => cache.get(text))).toEqual(["aa", undefined, "ee"]);
});

describe("any value", () => {
  const words =
    "no y On null ~ = << 1e3 12e45678 089 017 0x1f 0b1 1_0 1:30 1:30.5 .5 1. -.inf .NaN 0o7 e5 __proto__ --- 2026-01-01";
  const pieces = [
    ...words.split(" "),
    "2026-01-01 01:02:03",
    ..." \n\t\r:#-?'\"\\[{,&*!|>%@`\0\x1b\x7f\x85\xa0\u2028\u2029\ufeff\uffffé😀",
  ];
  const textOf = (...more) =>
    fc.oneof(
      { weight: 30, arbitrary: fc.string({ unit: fc.constantFrom(...pieces, ...more), maxLength: 1 }) },
      { weight: 60, arbitrary: fc.string({ unit: fc.constantFrom(...pieces, ...more), maxLength: 5 }) },
      {
        weight: 1,
        arbitrary: fc.constantFrom("k".repeat(1100), "\x7f".repeat(200), "a long line ".repeat(20)),
      },
    );
  const anyValue = (text) => {
    const number = fc.oneof(fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true }));
    const scalar = fc.oneof(text, text, number, fc.boolean(), fc.constant(null));
    const nest = (inner) =>
      fc.oneof(scalar, fc.array(inner, { maxLength: 3 }), fc.dictionary(text, inner, { maxKeys: 3 }));
    return nest(nest(nest(scalar))).map((value) => JSON.parse(JSON.stringify(value)));
  };
  const text = textOf("\ud800");
  const tasks = fc.sample(fc.tuple(text, anyValue(text)), { seed: 2, numRuns: 120 }).map(([summary, value]) =>
    draft({
      summary,
      taskyard: { format: 1, input: inputSchema.parse({ cwd: "/", options: { value } }), runs: [] },
    }),
  );
  const patched = (task) => rewrite(ID, task);
  const json = (value) => JSON.stringify(value);

  test("round-trips, and both readers agree on our own style", async () => {
    for (const task of tasks) {
      const own = encode(task);
      expect(json(await decode(own, "queue"))).toBe(json(task));
      expect(json(await decode(afresh(own), "queue"))).toBe(json(task));
      expect(json(await decode(afresh(await patched(task)), "queue"))).toBe(json(task));
      if (!/^[ -]*(\? |"__proto__":)/m.test(own))
        expect(json(readOwnStyle(own))).toBe(json(dataOf(readDocument(own).contents)));
    }
  });

  test("in a text that was edited by hand, the quick reader reads as the parser does, or not at all", () => {
    const lines = [
      ...['a: "x"', "a: b", "b:", "- a", "- - 1", "- a: []", "-", "1: a", '"1": b', "1: c", "c: {}"],
      ...["- b:", '"__proto__": {}', '- "\\u00e9"', "a: -", "d: 2026-01-01 01:02:03.5", "e", 'f: "a\x85b"'],
    ];
    const line = fc.tuple(fc.constantFrom("", "", "", "  ", "  ", "    ", " "), fc.constantFrom(...lines));
    const edit = fc.tuple(fc.nat(60), fc.nat(1), fc.constantFrom("", ...pieces));
    const cases = fc.tuple(fc.array(line, { minLength: 1, maxLength: 4 }), fc.array(edit, { maxLength: 1 }));
    const texts = fc
      .sample(cases, { seed: 5, numRuns: 20_000 })
      .map(([lines, edits]) =>
        edits.reduce(
          (text, [at, cut, piece]) => text.slice(0, at) + piece + text.slice(at + cut),
          lines.map((parts) => `${parts.join("")}\n`).join(""),
        ),
      );
    const read = [...new Set([...texts, '1: a\n"1": b\n1: c\n'])].filter(readOwnStyle);
    expect(read.length).toBeGreaterThan(100);
    for (const text of read)
      expect(json(readOwnStyle(text)), text).toBe(json(dataOf(readDocument(text).contents)));
  });

  test("that is a time is read the same in the usual spelling as in any other", () => {
    const two = (max) => fc.nat(max).map((number) => String(number).padStart(2, "0"));
    const year = fc.constantFrom("0000", "2026", "2028", "9999");
    const parts = fc.tuple(year, two(13), two(32), two(25), two(60), fc.constantFrom("000", "007"));
    for (const [y, month, day, hour, rest, micro] of fc.sample(parts, { seed: 6, numRuns: 3000 })) {
      const time = `${y}-${month}-${day} ${hour}:${rest}:${rest}.120${micro}`;
      expect(unquotedTime(`${time}+00:00`), time).toBe(unquotedTime(`${time} +0`));
    }
  });

  test.skipIf(!python)("that we write, PyYAML reads the same", async () => {
    const script = `
def each(text):
    record = yaml.safe_load(text)
    times = [record["created"], record["history"][0]["timestamp"]]
    value = record["taskyard"]["input"]["options"]["value"]
    def keys_are_text(v):
        if isinstance(v, dict): return all(isinstance(k, str) and keys_are_text(x) for k, x in v.items())
        return all(map(keys_are_text, v)) if isinstance(v, list) else True
    return [record.get("summary", ""), value, keys_are_text(value), [t.isoformat() for t in times]]`;
    const time = "2026-03-02T09:15:07.482000+00:00";
    const expected = tasks.map((task) => [
      task.summary,
      task.taskyard.input.options.value,
      true,
      [time, time],
    ]);
    expect(inPython(script, tasks.map(encode))).toEqual(expected);
    expect(inPython(script, await Promise.all(tasks.map(patched)))).toEqual(expected);
  });

  /** For each pair of texts, whether the second is the first with only its status changed. */
  const onlyStatusDiffers = (pairs) =>
    inPython(
      `
def each(pair):
    before, after = map(yaml.safe_load, pair)
    return repr({**before, "status": "parked"}) == repr(after) or pair`,
      pairs,
    ).filter((answer) => answer !== true);
  const parked = async (text) => [text, await changed(text, setting({ status: "parked" }))];

  test.skipIf(!python)("that PyYAML writes, we read the same and keep", async () => {
    const styles = [
      {},
      {},
      {},
      { allow_unicode: false },
      { default_flow_style: true },
      { default_style: "|" },
      { default_style: ">" },
    ];
    const cases = fc.sample(fc.tuple(anyValue(textOf()), fc.constantFrom(...styles)), {
      seed: 3,
      numRuns: 300,
    });
    const script = `
def each(case):
    value, style = case
    record = {"id": "${ID.slice(4, -1)}", "status": "approved", "value": value, "again": value}
    text = yaml.safe_dump(record, **{"allow_unicode": True, "sort_keys": False, **style})
    return [text, yaml.safe_load(text)]`;
    // Raw line separators are read only in the style that the Python server writes.
    const isRead = ([text], i) => Object.keys(cases[i][1]).length === 0 || !/[\x85\u2028\u2029]/.test(text);
    const dumps = inPython(script, cases).filter(isRead);
    for (const [text, record] of dumps)
      expect(json(dataOf(readDocument(text).contents)), text).toBe(json(record));
    expect(onlyStatusDiffers(await Promise.all(dumps.map(([text]) => parked(text))))).toEqual([]);
  });

  test.skipIf(!python)("unquoted has the type that PyYAML gives it", () => {
    const number = fc.string({ unit: fc.constantFrom(..."0011789_:.-+eExb"), minLength: 2, maxLength: 6 });
    const texts = [...words.split(" "), ...fc.sample(number, { seed: 4, numRuns: 3000 })].map(
      (word) => `a: ${word}\n`,
    );
    const script = `
def each(text):
    try: return json.dumps(yaml.safe_load(text), allow_nan=False)
    except Exception: return None`;
    for (const [i, expected] of inPython(script, texts).entries()) {
      if (expected)
        expect(json(dataOf(readDocument(texts[i]).contents)), texts[i]).toBe(json(JSON.parse(expected)));
    }
  });

  test.skipIf(!python)("in the samples survives a rewrite", async () => {
    expect(onlyStatusDiffers(await Promise.all(sampleNames.map(sample).map(parked)))).toEqual([]);
  });
});
