// An entry point's bundle is read whole at every start. These libraries are large and seldom needed, so each gets a
// file of its own, which is read when it is first used.
import { build } from "esbuild";

const LIBRARIES = [
  "@modelcontextprotocol/sdk/client/index.js",
  "@modelcontextprotocol/sdk/client/stdio.js",
  "@modelcontextprotocol/sdk/client/streamableHttp.js",
  "@rgrove/parse-xml",
  "@secretlint/core",
  "@secretlint/secretlint-rule-preset-recommend",
  "prom-client",
  "smol-toml",
  "toml-eslint-parser",
  "unbash",
];

const fileOf = (name) => `library-${name.replace(/\W+/g, "-").replace(/^-/, "")}`;

/** The path is from the launchers in dist/. */
export const librariesApart = {
  name: "libraries-apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: new RegExp(`^(${LIBRARIES.join("|")})$`) }, ({ path }) => ({
      path: `./lib/${fileOf(path)}.js`,
      external: true,
    })),
};

export const buildLibraries = () =>
  build({
    entryPoints: Object.fromEntries(LIBRARIES.map((name) => [fileOf(name), name])),
    outdir: "dist/lib",
    bundle: true,
    minify: true,
    metafile: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    logLevel: "warning",
  });
