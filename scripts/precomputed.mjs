// An esbuild plugin for modules that export only plain data: it runs each now, and bundles the values in its place.
import { build } from "esbuild";

const MODULES = /src.doors.mcp.controller-schemas\.ts$/;

async function valuesOf(path) {
  const options = { bundle: true, write: false, format: "esm", platform: "node" };
  const { outputFiles } = await build({ entryPoints: [path], ...options });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

export const precomputed = {
  name: "precomputed",
  setup: (bundler) =>
    bundler.onLoad({ filter: MODULES }, async ({ path }) => ({
      contents: Object.entries(await valuesOf(path))
        .map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`)
        .join("\n"),
    })),
};
