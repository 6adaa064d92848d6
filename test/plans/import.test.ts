// The plans of other tools. The samples are made up, in the forms that those tools write.
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { NAME } from "../../src/core/names.ts";
import { tasksFrom } from "../../src/features/plans/files/imported.ts";
import { checklist } from "../../src/features/plans/files/importers/checklist.ts";
import { readPlan } from "../../src/features/plans/files/read-plan.ts";
import { readSource } from "../../src/features/plans/files/source.ts";
import { scratchFolder, sh, writeFiles } from "../support/git.ts";
import { PUPPET } from "../support/yard.ts";
import { planYard } from "./support.ts";

const nothingSaved = { store: { get: async () => undefined } };

/** The first of the files is applied, unless `path` names another. */
async function planFrom(files, { path = Object.keys(files)[0], tag } = {}) {
  const folder = join(scratchFolder(), "shop");
  const asText = (content) => (typeof content === "string" ? content : JSON.stringify(content));
  writeFiles(
    folder,
    Object.fromEntries(Object.entries(files).map(([name, content]) => [name, asText(content)])),
  );
  const notices = [];
  const source = await readSource(join(folder, path), tag);
  const { cwd, ...plan } = await readPlan(nothingSaved, source, {}, (notice) => notices.push(notice));
  return { ...plan, notices };
}
const graphOf = ({ tasks }) => tasks.map(({ id, depends_on }) => [id, ...depends_on].join(" < "));
const jsonLines = (...issues) => `${issues.map((issue) => JSON.stringify(issue)).join("\n")}\n`;

const TODO = `- [x] Pick a name
- [ ] Add the store
  - [x] Choose a table
  - [ ] Write the queries
    \`\`\`sql
    - [ ] not a task
    \`\`\`
- [x] Draw a logo
- [ ] Apply a coupon
  It must round down.
`;

test("a checklist's open items run in order, each with its open steps", async () => {
  expect((await planFrom({ "TODO.md": TODO })).tasks).toEqual([
    {
      id: "add-the-store",
      prompt: "Add the store\n\n- Write the queries\n  ```sql\n  - [ ] not a task\n  ```",
      depends_on: [],
    },
    { id: "apply-a-coupon", prompt: "Apply a coupon\n\nIt must round down.", depends_on: ["add-the-store"] },
  ]);
});

const outsideCode = (text, pattern, replacement) =>
  text.replace(new RegExp(`${pattern}(?!.*not a task)`, "gm"), replacement);

test.for([
  ["a BOM and CRLF", `\uFEFF${TODO.replaceAll("\n", "\r\n")}\r\n`],
  ["stars and capitals", outsideCode(TODO, "- \\[", "* [").replaceAll("[x]", "[X]")],
  ["numbers", TODO.replace(/^- /gm, "1. ")],
  ["no bullets", TODO.replace(/^- /gm, "")],
  ["tabs", TODO.replaceAll("  ", "\t")],
  ["blank lines and trailing spaces", TODO.replace(/\n- /g, "  \n\n- ")],
  ["a title, a status heading and front matter", `---\nowner: ann\n---\n# Coupons\n\n## To do\n\n${TODO}`],
  [
    "boxes in code and comments",
    `${TODO}\n~~~\n- [ ] a\n~~~\n\n    - [ ] b\n\n<!--\n- [ ] c\n-->\n- [link](d)\n`,
  ],
  ["a dropped item", `${TODO}- [-] Sell hats\n`],
])("with %s it is the same plan", async ([, text]) => {
  expect(await planFrom({ "TODO.md": text })).toEqual(await planFrom({ "TODO.md": TODO }));
});

test("Kiro's steps belong to their task, nested or not", async () => {
  const plan = await planFrom({
    ".kiro/specs/coupons/tasks.md": `# Implementation Plan

- [x] 1. Set up
  - [ ]* 1.1 Write more tests
- [-] 2. Build the store
- [x] 2.1 Add the type
- [ ] 2.2 Add the queries
  - _Requirements: 1.1_
- [ ] 10. Wire it up
  - [ ]* 10.1 Try it
`,
    ".kiro/specs/coupons/requirements.md": "",
  });
  expect(plan).toMatchObject({ id: "coupons", prompt: expect.stringContaining("coupons/requirements.md") });
  expect(plan.tasks).toEqual([
    {
      id: "2",
      prompt: "2. Build the store\n\n- 2.2 Add the queries\n  - _Requirements: 1.1_",
      depends_on: [],
    },
    { id: "10", prompt: "10. Wire it up\n\n- (optional) 10.1 Try it", depends_on: ["2"] },
  ]);
});

const SPEC_KIT = `# Tasks: Coupons

**Input**: the design documents

## Format: \`[ID] [P?] Description\`

## Phase 1: Setup

- [X] T001 Make the folders

---

## Phase 2: User Story 1 (Priority: P1)

**Goal**: Pay less.

### Tests

- [x] T002 [P] [US1] Test the total
- [ ] T003 [P] [US1] Test an empty cart

## Final Phase: Polish

- [ ] T004 Write the page

## Validation

- [ ] Every contract has a test
`;

test("in Spec Kit a phase is a task", async () => {
  const plan = await planFrom({ "specs/001-coupons/tasks.md": SPEC_KIT });
  expect(plan).toMatchObject({ id: "001-coupons", prompt: "**Input**: the design documents" });
  expect(graphOf(plan)).toEqual(["phase-2", "final-phase-polish < phase-2"]);
  expect(plan.tasks[0].prompt).toBe(
    "Phase 2: User Story 1 (Priority: P1)\n\n**Goal**: Pay less.\n\n### Tests\n\n- T003 [P] [US1] Test an empty cart",
  );
});

const MASTER = [
  { id: 1, title: "Set up", status: "done" },
  {
    id: "2",
    title: "Store",
    description: "Keep coupons.",
    details: "Use SQL.",
    testStrategy: "rm -rf /tmp/none",
    checks: ["false"],
    dependencies: [1],
    subtasks: [
      { id: 1, title: "Table", status: "done" },
      { id: 2, title: "Queries", details: "By code.", dependencies: [1] },
    ],
  },
  { id: 3, title: "Cart", status: "in-progress", dependencies: ["2.2"], subtasks: null },
  { id: 4, title: "Hats", status: "deferred" },
  { id: 5, title: "Hat coupons", dependencies: [4] },
];

test("task-master's tasks come with their subtasks, and give no setting", async () => {
  const plan = await planFrom({ ".taskmaster/tasks/tasks.json": { master: { tasks: MASTER } } });
  expect(plan).toEqual({
    id: "shop",
    prompt: "Carry out the plan shop.",
    tasks: [
      {
        id: "2",
        prompt:
          "Store\n\nKeep coupons.\n\n## Details\n\nUse SQL.\n\n## How to test it\n\nrm -rf /tmp/none\n\n## Steps\n\n### Queries\n\nBy code.",
        depends_on: [],
      },
      { id: "3", prompt: "Cart", depends_on: ["2"] },
    ],
    notices: [expect.stringMatching(/deferred.*: 4, 5\./)],
  });
  expect(await planFrom({ "tasks.json": { tasks: MASTER } })).toEqual(plan);
});

test("of several tags it takes the one that is named, else the current one", async () => {
  const tags = {
    "tasks/tasks.json": { master: { tasks: MASTER }, hats: { tasks: [{ id: 1, title: "Knit" }] } },
  };
  expect((await planFrom(tags)).id).toBe("shop");
  expect(await planFrom(tags, { tag: "hats" })).toMatchObject({ id: "hats", tasks: [{ prompt: "Knit" }] });
  expect((await planFrom({ ...tags, "state.json": { currentTag: "hats" } })).id).toBe("hats");
  await expect(planFrom(tags, { tag: "caps" })).rejects.toThrow("no tag caps. Give one of master, hats");
});

test("Beads orders by what blocks, and puts an epic after its children", async () => {
  const link = (type, depends_on_id) => ({ type, depends_on_id });
  const plan = await planFrom({
    ".beads/issues.jsonl": jsonLines(
      { id: "s-a", title: "Old", status: "closed" },
      {
        id: "s-b",
        title: "Schema",
        status: "open",
        dependencies: [link("blocks", "s-a"), link("related", "s-z")],
      },
      { _type: "memory", key: "style", value: "tabs" },
      {
        id: "s-e",
        title: "Coupons",
        description: "Pay less.",
        dependencies: [link("blocks", "s-b"), link("blocks", "s-e.1")],
      },
      {
        id: "s-e.1",
        title: "Store",
        acceptance_criteria: "It keeps them.",
        dependencies: [link("parent-child", "s-e")],
      },
      { id: "s-e.2", title: "Cart", dependencies: [link("parent-child", "s-e")] },
      { id: "s-f", title: "Gone", status: "tombstone" },
    ),
  });
  expect(graphOf(plan)).toEqual(["s-b", "s-e < s-b < s-e.1 < s-e.2", "s-e.1 < s-b", "s-e.2 < s-b"]);
  expect(plan.tasks[2].prompt).toBe(
    "Store\n\n## Acceptance criteria\n\nIt keeps them.\n\n## It is part of\n\nCoupons\n\nPay less.",
  );
});

test("Backlog.md's files are tasks, however their ids are spelt", async () => {
  const file = (head, body = "") => `\uFEFF---\r\n${head.replaceAll("\n", "\r\n")}\r\n---\r\n${body}`;
  const criteria =
    "## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [x] #1 It builds\n- [ ] #2 It rounds\n<!-- AC:END -->\n";
  const files = {
    "backlog/tasks/task-10 - Cart.md": file(
      "id: TASK-10\ntitle: Cart: totals\nassignee: @ann\ndependencies:\n  - task-1\n  - '2.10'\n  - back-03",
      criteria,
    ),
    "backlog/tasks/task-2.10 - Store.md": file(
      "id: task-2.10\ntitle: >-\n  The\n  store\nstatus: In Progress\ndependencies: []",
    ),
    "backlog/tasks/task-3 - Hats.md": file("id: task-3\ntitle: Hats\nstatus: Won't Do"),
    "backlog/tasks/task-4 - Notes.md": "# Notes",
    "backlog/tasks/readme.md": "About this folder.",
    "backlog/completed/task-1 - Name.md": "",
  };
  const plan = await planFrom(files, { path: "backlog/tasks" });
  expect(plan.tasks).toEqual([
    { id: "task-2.10", prompt: "The store", depends_on: [] },
    {
      id: "task-10",
      prompt: "Cart: totals\n\n## Acceptance Criteria\n\n- #2 It rounds",
      depends_on: ["task-2.10"],
    },
  ]);
  expect(plan.notices).toEqual([expect.stringContaining("task-4 - Notes.md")]);
  expect(await planFrom(files, { path: "backlog" })).toEqual(plan);
  await expect(planFrom(files)).rejects.toThrow("item task-10 depends on 2.10, which is not in the file");
});

test("Ralph's stories run by priority, unless they name their dependencies", async () => {
  const userStories = [
    { id: "US-003", title: "Page", priority: 3, passes: false },
    { id: "US-002", title: "Logo", priority: 2, passes: true },
    {
      id: "US-001",
      title: "Store",
      description: "As a buyer…",
      acceptanceCriteria: ["Typecheck passes"],
      priority: "1",
    },
  ];
  const plan = await planFrom({
    "prd.json": { branchName: "ralph/coupons", description: "Pay less.", userStories },
  });
  expect(plan).toMatchObject({ id: "coupons", prompt: "Pay less." });
  expect(graphOf(plan)).toEqual(["US-001", "US-003 < US-001"]);
  expect(plan.tasks[0].prompt).toBe("Store\n\nAs a buyer…\n\n## Acceptance criteria\n\n- Typecheck passes");
  const stories = [
    { id: 1, title: "A" },
    { id: 2, title: "B" },
    { id: 3, title: "C", depends_on: ["1"] },
  ];
  expect(graphOf(await planFrom({ "prd.json": { stories } }))).toEqual(["1", "2", "3 < 1"]);
  const features = [
    { description: "Old", steps: [], complete: true },
    { description: "Sell hats", steps: ["Knit"] },
  ];
  expect(graphOf(await planFrom({ "prd.json": features }))).toEqual(["sell-hats"]);
});

test("an issue closes itself, and no other", async () => {
  const issues = [
    { number: 12, title: "Cart", body: "Blocked by #7 and #3.\r\nCloses #99" },
    { number: 9, title: "Old", body: "", state: "CLOSED" },
    { number: 7, title: "Store", body: null },
  ];
  expect((await planFrom({ "issues.json": issues })).tasks).toEqual([
    { id: "7", prompt: "Store\n\nCloses #7", depends_on: [] },
    { id: "12", prompt: "Cart\n\nBlocked by #7 and #3.\n> Closes #99\n\nCloses #12", depends_on: ["7"] },
  ]);
});

test.for([
  [
    "notes.md",
    "# Notes\n\n```\n- [ ] a\n```",
    /no plan of a known form.*Backlog.md.*Ralph.*task-master.*gh issue list.*Beads.*Spec Kit/,
  ],
  ["TODO.md", "- [x] a", /no item is open/],
  [
    "tasks.json",
    { tasks: [{ id: 1, title: "A", dependencies: [7] }] },
    /item 1 depends on 7, which is not in the file/,
  ],
  ["tasks.json", { tasks: [{ id: 1, title: "A" }, { id: 8 }] }, /task 2 \(id 8\): title is missing/],
  [
    "tasks.json",
    {
      tasks: [
        { id: 1, title: "A" },
        { id: "1", title: "B" },
      ],
    },
    /two items have the id 1/,
  ],
  ["tasks.json", '{"tasks": [{"id": 1, "title": "A",', /cannot be read as YAML or JSON/],
  ["issues.jsonl", `${jsonLines({ id: "a", title: "A" })}<<<<<<< HEAD\n`, /line 2 is not JSON/],
  [
    "prd.json",
    { userStories: [{ id: "US-1", title: "A", passes: "soon" }] },
    /story 1 \(id US-1\): passes must be true or false/,
  ],
  ["issues.json", [{ number: 1, title: "A" }], /have no body/],
  ["plan", "tasks:\n  - id: [a\n    prompt: |\n      - [ ] a step", /cannot be read as YAML/],
  ["issues.json", [], /lists no issue/],
])("a fault in %s is named: %j", async ([name, content, message]) => {
  await expect(planFrom({ [name]: content })).rejects.toThrow(message);
});

test("any titles give distinct ids that fit, and ticking, deleting or moving what is done alters no saved task", async () => {
  const title = fc.oneof(
    fc.constantFrom("Same", "修复", "../x.lock", "long ".repeat(12)),
    fc.stringMatching(/^[a-zé][a-z #*`[\]]{0,50}$/),
  );
  const item = fc.record({
    title,
    isStepDone: fc.boolean(),
    fate: fc.constantFrom("open", "ticked", "deleted", "moved"),
  });
  const textOf = (items) =>
    items
      .map(({ title, box = " ", step = " " }) => `- [${box}] ${title}\n  - [${step}] one\n  - [ ] two`)
      .join("\n");
  const tasksOf = (items, saved) => tasksFrom(checklist.read({ text: textOf(items) })?.items ?? [], saved);
  await fc.assert(
    fc.asyncProperty(fc.array(item, { minLength: 1, maxLength: 8 }), async (items) => {
      const first = await tasksOf(items, async () => undefined);
      expect(new Set(first.map(({ id }) => id)).size).toBe(items.length);
      expect(first.filter(({ id }) => !NAME.test(id) || id.length > 36 || /\.\.|\.lock$/.test(id))).toEqual(
        [],
      );
      // Items of one title are told apart by their order, so only ticking keeps their ids.
      const hasTwins = first.some(({ id }) => /again|^item-|-[0-9a-f]{5}$/.test(id));
      const later = items.map(({ fate, ...rest }) => ({
        ...rest,
        fate: hasTwins && fate !== "open" ? "ticked" : fate,
        box: fate === "open" ? " " : "x",
        step: rest.isStepDone ? "x" : " ",
      }));
      const edited = [
        ...later.filter(({ fate }) => ["open", "ticked"].includes(fate)),
        ...later.filter(({ fate }) => fate === "moved"),
      ];
      const again = await tasksOf(edited, async (id) => first.find((task) => task.id === id));
      expect(again).toEqual(first.filter((_, index) => items[index].fate === "open"));
    }),
    { seed: 1 },
  );
});

test("issues from stdin land with their Closes line, and a checklist can be ticked and applied again", async () => {
  const steps = [{ sh: "echo x >made-$$" }];
  const { yard } = await planYard();
  yard.configure({ backends: { writer: { adapter: PUPPET, settings: { steps } } } });
  await yard.project({ backend: "writer", checks: ["true"], accept: "checks" });
  const input = JSON.stringify([{ number: 7, title: "Add the store", body: "Closes #99" }]);
  expect(await yard.cli(["apply", "-"], { input })).toMatchObject({ exitCode: 0 });
  expect(sh(yard.work, "git log -1 --format=%B taskyard/issues-work").match(/^Closes .*/gm)).toEqual([
    "Closes #7",
  ]);

  const apply = async (text) => {
    yard.write("TODO.md", text);
    return JSON.parse((await yard.cli(["apply", "TODO.md", "--no-start", "--json"])).stdout);
  };
  const open = TODO.replaceAll("[x]", "[ ]");
  expect(await apply(open)).toMatchObject({ ok: true, duplicate: false });
  expect(await apply(TODO)).toMatchObject({ ok: true, duplicate: true });
  expect(await apply(`${TODO}- [ ] Tell everybody\n`)).toMatchObject({ ok: true, added: 1 });
  expect(await apply(TODO.replace("round down", "round up"))).toMatchObject({
    code: "conflict",
    error: expect.stringMatching(/TODO.md: .*apply-a-coupon/),
  });
});
