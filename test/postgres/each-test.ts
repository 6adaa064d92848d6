import { beforeEach } from "vitest";
import { newDatabase } from "./support/database.ts";

beforeEach(async () => {
  process.env.TEST_DATABASE = await newDatabase();
});
