import { vi } from "vitest";
import { modelTest } from "./model/suite.ts";

vi.mock("../../src/supervisor/launch.ts", () => import("./model/supervisors.ts"));

modelTest(40, () => undefined);
