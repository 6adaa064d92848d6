import { existsSync } from "node:fs";
import type { Config } from "../../../core/config/config.ts";
import { type Diagnosis, failed, ok, warning } from "../../../core/finding.ts";
import { expandHome } from "../../../engine/home/locate.ts";
import { whyNoSandboxHere } from "../../../engine/sandbox.ts";

export function checkSandbox(config: Config | undefined): Diagnosis {
  const why = whyNoSandboxHere();
  if (why)
    return (config?.defaults.sandbox ? failed : warning)(
      "None can be made, so a task with `sandbox` is refused.",
      why,
    );
  const { read = [], write = [] } = config?.sandbox_paths ?? {};
  const missing = [...read, ...write].filter((path) => !existsSync(expandHome(path)));
  return missing.length
    ? warning(
        `sandbox_paths names ${missing.join(", ")}, which does not exist.`,
        "Create it: a sandbox cannot.",
      )
    : ok("bubblewrap works");
}
