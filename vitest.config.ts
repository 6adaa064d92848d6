import { defineConfig } from "vitest/config";

// Generous limits: tests wait on conditions, and a busy machine must not fail them.
const patience = { testTimeout: 120_000, hookTimeout: 120_000, expect: { poll: { timeout: 60_000 } } };

/** Too slow for `.ci/run`, which has twenty minutes for everything. */
const THOROUGH = [
  "test/thorough/**/*.test.ts",
  "test/{adapters/conformance,evidence/stories,plans/pull-request,promises/kill-points,promises/limits,team/drain}.test.ts",
];

export default defineConfig({
  test: {
    globalSetup: "test/support/build.ts",
    // One more than the cores, since tests also wait on timeouts and leases.
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: "default",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{real,browser,postgres,conformance,thorough}/**", ...THOROUGH],
          ...patience,
        },
      },
      { test: { name: "browser", include: ["test/browser/**/*.test.ts"], ...patience } },
      { test: { name: "conformance", include: ["test/conformance/**/*.test.ts"], ...patience } },
      { test: { name: "real", include: ["test/real/**/*.test.ts"], ...patience, testTimeout: 300_000 } },
      { test: { name: "thorough", include: THOROUGH, ...patience } },
    ],
  },
});
