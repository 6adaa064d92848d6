// The process that delivers a home's jobs to a shared store, and leaves when none is left.
import { setTimeout as sleep } from "node:timers/promises";
import { locateHome } from "../engine/home/locate.ts";
import { releaseOwnLock } from "../engine/home/small-processes.ts";
import { wakeCourier } from "../engine/machines/courier.ts";
import { undeliveredJobs } from "../engine/machines/outbox.ts";
import { openContext } from "../engine/open-context.ts";

const LOOK_MS = 250;

async function main(path: string | undefined): Promise<void> {
  const context = await openContext(locateHome(path));
  while (undeliveredJobs(context).length > 0) {
    // It outlasts a database that is down.
    await context.machines.attend().catch(() => {});
    await sleep(LOOK_MS);
  }
  releaseOwnLock();
  if (undeliveredJobs(context).length > 0) await wakeCourier(context);
  await context.store.close();
}

void main(process.argv[2]);
