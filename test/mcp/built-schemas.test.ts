// The build makes some schemas ahead of time and the rest on first use. Neither may change what they say.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { editorSchema } from "../../src/core/project/editor-schema.ts";
import { loadToolSets } from "../../src/doors/mcp/tool-sets.ts";
import { newYard } from "../support/yard.ts";

const schemasOf = (tools) => Object.fromEntries(tools.map(({ name, inputSchema }) => [name, inputSchema]));

test("the built server lists the schemas that the source declares", async () => {
  const { client } = await newYard().connect(["--tools", "controller,queue,team"]);
  const declared = schemasOf((await loadToolSets()).flatMap(({ tools }) => tools));
  expect(declared.agent_submit.properties.accept.description).toBeTruthy();
  expect(schemasOf((await client.listTools()).tools)).toEqual(declared);
});

test("the built schema of taskyard.yml is the one that the source declares", () => {
  expect(JSON.parse(readFileSync("dist/taskyard.schema.json", "utf8"))).toEqual(editorSchema());
});
