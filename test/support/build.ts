import { execFileSync } from "node:child_process";

/** Tests run the built program, so each test run starts by building it. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
}
