// The end-to-end tests of `npm test` again, each on an empty database with a runner in a home of its own.
import { defineConfig } from "vitest/config";
import base from "./vitest.config.ts";

export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ["test/{controller,evidence}/**/*.test.ts"],
    env: { TEST_ON_POSTGRES: "1" },
    setupFiles: "test/postgres/each-test.ts",
  },
});
