// Bundles every entry point into one file of dist/lib/, with a launcher in dist/.
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildWeb } from "./build-web.mjs";
import { writeLaunchers } from "./launchers.mjs";
import { leanMcp } from "./lean-mcp.mjs";
import { buildLibraries, librariesApart } from "./libraries.mjs";
import { writeNotices } from "./notices.mjs";
import { precomputed } from "./precomputed.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });

const adapters = readdirSync("adapters").filter((name) => name !== "shared");
const entryPoints = {
  cli: "src/bin/cli.ts",
  supervisor: "src/bin/supervisor.ts",
  clock: "src/bin/clock.ts",
  notifier: "src/bin/notifier.ts",
  foreground: "src/bin/foreground.ts",
  courier: "src/bin/courier.ts",
  ...Object.fromEntries(adapters.map((name) => [`adapter-${name}`, `adapters/${name}/main.ts`])),
};

const LAZY_ZOD = resolve("scripts/lazy-zod.mjs");
const lazyZod = {
  name: "lazy-zod",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^zod(\/v4)?$/ }, ({ importer }) =>
      importer === LAZY_ZOD ? undefined : { path: LAZY_ZOD },
    ),
};

const bundling = build({
  entryPoints,
  outdir: "dist/lib",
  bundle: true,
  minify: true,
  // Node 20 can cache the compiled code of a script, and not that of a module.
  format: "cjs",
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "__url" },
  banner: { js: "(function(require,__url){" },
  footer: { js: "})" },
  platform: "node",
  target: "node20",
  plugins: [lazyZod, leanMcp, librariesApart, precomputed],
  external: ["koffi", "pg-native", "cloudflare:sockets"],
  metafile: true,
  logLevel: "warning",
});
const bundles = await Promise.all([bundling, buildLibraries(), buildWeb()]);
writeNotices(bundles.map(({ metafile }) => metafile));
writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
await writeLaunchers(Object.keys(entryPoints));
writeFileSync(
  "dist/taskyard.schema.json",
  execFileSync(process.execPath, ["dist/cli.js", "init", "--schema"]),
);
