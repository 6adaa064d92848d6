import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The exports of these TypeScript files, which Node 20 cannot import by itself. */
export async function importSource(...paths) {
  // Inside node_modules, so that the bundle finds the packages.
  const cache = join(ROOT, "node_modules/.cache");
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, "bench-"));
  const outfile = join(folder, "source.mjs");
  const stdin = { resolveDir: ROOT, contents: paths.map((path) => `export * from "./${path}";`).join("") };
  try {
    await build({ stdin, outfile, bundle: true, format: "esm", platform: "node", packages: "external" });
    return await import(pathToFileURL(outfile));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
