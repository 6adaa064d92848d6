import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";

/** Imports point down this list, never up. */
const LAYERS = ["bin", "doors", "features", "engine", "supervisor", "workspace", "store", "platform", "core"];
const PURE_BUILT_INS = ["node:crypto", "node:path", "node:util"];

const imports = ["src", "adapters"]
  .flatMap((root) => readdirSync(root, { recursive: true }).map((name) => join(root, name)))
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/(?:\bfrom |\bimport\()"([^"$]+)"/g)].map(([, name]) => ({
      file,
      name: name.startsWith(".") ? relative(".", join(dirname(file), name)) : name,
    })),
  );

const layerOf = (path) => path.split("/")[1];
const pointsUp = ({ file, name }) =>
  file.startsWith("src/") &&
  name.startsWith("src/") &&
  LAYERS.indexOf(layerOf(name)) < LAYERS.indexOf(layerOf(file));

const featureOf = (path) => /^src\/features\/([^/]+)/.exec(path)?.[1];

test.for([
  [
    "a feature does not import another",
    ({ file, name }) => featureOf(file) && featureOf(name) && featureOf(file) !== featureOf(name),
  ],
  [
    "every folder of src is a layer",
    ({ file }) => file.startsWith("src/") && !LAYERS.includes(layerOf(file)),
  ],
  ["imports point down", pointsUp],
  [
    "only the engine writes a task without what follows",
    ({ file, name }) => name === "src/engine/tasks/write.ts" && layerOf(file) !== "engine",
  ],
  [
    "adapters know nothing of src",
    ({ file, name }) => file.startsWith("adapters/") && name.startsWith("src/"),
  ],
  [
    "src knows nothing of the adapters, but for the way to start a program on Windows",
    ({ file, name }) =>
      file.startsWith("src/") &&
      name.startsWith("adapters/") &&
      name !== "adapters/shared/windows-commands.ts",
  ],
  [
    "the rules do no I/O",
    ({ file, name }) =>
      layerOf(file) === "core" && name.startsWith("node:") && !PURE_BUILT_INS.includes(name),
  ],
  [
    "one module imports each MCP SDK",
    ({ file, name }) =>
      name.startsWith("@modelcontextprotocol/") && !/^src.platform.mcp-(sdk|client)\.ts$/.test(file),
  ],
])("%s", ([, breaksRule]) => {
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(breaksRule)).toEqual([]);
});

test("imports form no circle, not even of types or lazy ones", () => {
  const edges = new Map();
  for (const { file, name } of imports) edges.set(file, [...(edges.get(file) ?? []), name]);
  const cleared = new Set();
  const circles = [];
  function visit(file, path) {
    if (path.includes(file)) return circles.push([...path.slice(path.indexOf(file)), file].join(" > "));
    if (cleared.has(file)) return;
    for (const next of edges.get(file) ?? []) visit(next, [...path, file]);
    cleared.add(file);
  }
  for (const file of edges.keys()) visit(file, []);
  expect(circles).toEqual([]);
});

test.for([
  ["writes a task", /\bstore\.(update|take|create)\(/, "src/engine/tasks/write.ts"],
  ["launches a supervisor", /supervisor\/launch\.ts"/, "src/engine/jobs/start-job.ts"],
  ["asks whether the store is shared", /\.isShared\b/, "src/engine/open-context.ts"],
])("one file %s", ([, pattern, only]) => {
  const files = new Set(imports.map(({ file }) => file).filter((file) => layerOf(file) !== "store"));
  // It takes a task's lock, and changes nothing.
  files.delete("src/engine/tasks/hold.ts");
  expect([...files].filter((file) => pattern.test(readFileSync(file, "utf8")))).toEqual([only]);
});

test.for([
  ["asks which system this is", /process\.platform|"\/bin\/sh"/, ["adapters/shared/system.ts"]],
  [
    "resolves a path in the typed letter case, or renames with no second try",
    /\b(realpath|rename)Sync\(/,
    [],
  ],
  [
    "takes Node's relative, which writes backslashes on Windows",
    /import \{[^}]*\brelative\b[^}]*\} from "node:path"/,
    [],
  ],
])("nothing outside src/platform %s", ([, pattern, exceptions]) => {
  const files = [...new Set(imports.map(({ file }) => file))].filter((file) => layerOf(file) !== "platform");
  const scope = exceptions.length > 0 ? files : files.filter((file) => file.startsWith("src/"));
  expect(scope.filter((file) => pattern.test(readFileSync(file, "utf8")))).toEqual(exceptions);
});
