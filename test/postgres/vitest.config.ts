import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  root: fileURLToPath(new URL("../..", import.meta.url)),
  test: {
    include: ["test/postgres/**/*.test.ts"],
    globalSetup: ["test/support/build.ts", "test/postgres/support/setup.ts"],
    maxWorkers: 2,
    // Generous limits: tests wait on conditions, and a busy machine must not fail them.
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
