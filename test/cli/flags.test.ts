import { Command } from "commander";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonSchemaOf } from "../../src/core/arguments.ts";
import { bytes, dollars, duration } from "../../src/core/figures.ts";
import { NAME } from "../../src/core/names.ts";
import { ACTIONS } from "../../src/core/task/action-names.ts";
import { revisionSchema } from "../../src/core/task/input.ts";
import { CONTROL_ARGUMENTS, controlSchema, querySchema, submitSchema } from "../../src/core/task/requests.ts";
import { addTasksCommands } from "../../src/doors/cli/commands/tasks.ts";
import { commandLine, rememberPlace } from "../../src/doors/cli/render/command-line.ts";
import { ANY_CONTROL, CONTROL, PLAN, REVISABLE, SUBMIT } from "../../src/doors/cli/tasks/flags.ts";
import { idFor } from "../../src/doors/cli/tasks/prompt.ts";
import { harmless } from "../../src/doors/cli/terminal.ts";

function typeOfFlag({ value, choices, parse }) {
  if (!value) return "boolean";
  const parsed = parse?.(value === "json" ? "{}" : "1") ?? "";
  return choices ?? (Array.isArray(parsed) ? "array" : typeof parsed);
}
const typeOfArgument = (schema) => schema.enum ?? schema.type.replace("integer", "number");
const typesOf = (fields, typeOf) =>
  Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, typeOf(field)]));

test.for([
  [
    "agent_submit",
    [PLAN, ...Object.values(SUBMIT)],
    submitSchema.omit({ prompt: true, tasks: true, until: true }),
  ],
  ["agent_control", [ANY_CONTROL, ...Object.values(CONTROL)], controlSchema.omit({ action: true, id: true })],
  ["revise", [REVISABLE], revisionSchema],
])("the flags are the arguments of %s, with their types and choices", ([, groups, schema]) => {
  expect(typesOf(Object.assign({}, ...groups), typeOfFlag)).toEqual(
    typesOf(jsonSchemaOf(schema).properties, typeOfArgument),
  );
});

test("a control has the flags that its action takes, and no other", () => {
  // A request_id has an effect only on continue and steer.
  for (const [argument, actions] of Object.entries({
    ...CONTROL_ARGUMENTS,
    request_id: ["continue", "steer"],
  }))
    expect(ACTIONS.filter((action) => argument in CONTROL[action]).sort()).toEqual([...actions].sort());
});

test("each action of agent_query and agent_control has a command", () => {
  const program = new Command();
  addTasksCommands(program);
  const names = program.commands.flatMap((command) => [command.name(), ...command.aliases()]);
  expect(names).toEqual(expect.arrayContaining([...ACTIONS, ...querySchema.shape.action.options]));
});

test.for([
  ["Fix the login bug in auth.ts", /^fix-login-bug-[a-z0-9]{5}$/],
  ["Übersetze die Anleitung", /^ubersetze-die-anleitung-[a-z0-9]{5}$/],
  ["修复测试", /^task-[a-z0-9]{5}$/],
  ["../../etc", /^etc-[a-z0-9]{5}$/],
])("the id made for %j is readable", ([prompt, id]) => expect(idFor(prompt)).toMatch(id));

test("any prompt gives a valid id, and any text is made harmless", () => {
  const unit = fc.oneof(
    fc.constantFrom("\x1b", "\r", "\n", "\x9b", "\u202e", "."),
    fc.string({ unit: "binary" }),
  );
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      expect(idFor(text)).toMatch(NAME);
      expect(harmless(text).replace(/[\n\t]/g, "")).not.toMatch(/[\p{Cc}\u202e]/u);
    }),
    { seed: 1 },
  );
});

test.for([
  [dollars, 0, "$0.00"],
  [dollars, 0.00042, "$0.00042"],
  [dollars, 12.345, "$12.35"],
  [bytes, 0, "0 B"],
  [bytes, 1023, "1023 B"],
  [bytes, 1536, "1.5 KB"],
  [duration, 59_999, "59s"],
  [duration, 60_000, "1m 0s"],
  [duration, 3_720_000, "1h 2m"],
  [duration, 90_000_000, "1d 1h"],
])("figure %#", ([format, value, text]) => expect(format(value)).toBe(text));

test("a suggested command can be pasted, and holds no password", () => {
  rememberPlace({ home: "/Ann's tasks", store: "postgres://ann:secret@localhost/yard" });
  expect(commandLine("list")).toBe(
    "taskyard --home '/Ann'\\''s tasks' --store postgres://ann@localhost/yard list",
  );
});
