// The process of one run. Like a door, it calls use cases to record what happened.
import { closeSync, existsSync, readFileSync } from "node:fs";
import * as z from "zod";
import { SPEC_FD } from "../supervisor/folder.ts";
import type { JobSpec } from "../supervisor/job-spec.ts";
import { supervise } from "../supervisor/supervise.ts";

/** How soon another program's cancel, written straight into the record, is noticed. */
const TEND_MS = 2000;

// Compiling a schema takes longer than the few parses that a run needs.
z.config({ jitless: true });

const spec: JobSpec = JSON.parse(readFileSync(SPEC_FD, "utf8"));
closeSync(SPEC_FD);

async function superviseAndReport(queue: string): Promise<void> {
  // The store and the rules load at the first tending, so that they hold up no short job.
  let loading: ReturnType<typeof load> | undefined;
  const load = async () =>
    (await import("../engine/jobs/supervisor-report.ts")).reporterFor(spec.home, queue, spec.uuid);
  const reporter = () => {
    // To open a home that has been deleted would make it anew.
    if (existsSync(spec.home)) loading ??= load();
    return loading;
  };
  const tending = setInterval(async () => (await reporter())?.tend(), TEND_MS);
  await supervise(spec);
  clearInterval(tending);
  await (await reporter())?.finish();
}

void (spec.queue ? superviseAndReport(spec.queue) : supervise(spec)).then(() => process.exit(0));
