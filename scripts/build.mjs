// Bundles every entry point into dist/. A bundle starts twice as fast as the same modules apart.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildWeb } from "./build-web.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });

const adapters = readdirSync("adapters").map((name) => [`adapter-${name}`, `adapters/${name}/main.ts`]);
const entries = [
  ["cli", "src/cli/main.ts"],
  ["supervisor", "src/supervisor/main.ts"],
  ["clock", "src/supervisor/clock-main.ts"],
  ...adapters,
];

await build({
  entryPoints: Object.fromEntries(entries.filter(([, source]) => existsSync(source))),
  // Flat, so that any chunk finds the other entry points beside itself.
  outdir: "dist",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["koffi", "pg-native", "cloudflare:sockets"],
  // Bundled CommonJS packages still call require() for Node's own modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  logLevel: "warning",
});
await buildWeb();
