// An esbuild plugin that spares every start of the server what the MCP SDK loads and Taskyard never uses.
import { readFileSync } from "node:fs";

const SHIMS = `
export { default as process } from "node:process";
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
`;
/** A top-level definition: one line, or up to the first line that is not indented and ends it. */
const SCHEMA = /^const (\w+Schema) = (.*|.*\n(?:.*\n)*?[^\s/].*);$/gm;

export const leanMcp = {
  name: "lean-mcp",
  setup(build) {
    // On Node the SDK takes Ajv, for elicitation, which this server never asks for. Its small validator does as well.
    build.onLoad({ filter: /@modelcontextprotocol.server.dist.shimsNode\.mjs$/ }, () => ({
      contents: SHIMS,
    }));
    // The SDK builds some 180 schemas as it loads. Marked as pure, those that nothing refers to are dropped.
    build.onLoad({ filter: /@modelcontextprotocol.core.dist.(schemas|auth)-.*\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(SCHEMA, "const $1 = /* @__PURE__ */ (() => $2)();"),
    }));
  },
};
