// The process that delivers a home's notices, and leaves when none is left.

import { releaseOwnLock } from "../engine/home/small-processes.ts";
import { deliverSaved } from "../engine/notices/notifier.ts";
import { wakeNotifier } from "../engine/notices/raise.ts";
import { openContext } from "../engine/open-context.ts";

async function main([path = "", queue = ""]: string[]): Promise<void> {
  const context = await openContext({ path, queue, store: process.env.TASKYARD_STORE });
  await deliverSaved(context);
  releaseOwnLock();
  await wakeNotifier(context);
  await context.store.close();
  // A try that is still under way has nobody left to report to.
  process.exit();
}

void main(process.argv.slice(2));
