// The process that sleeps until a pause ends, starts what waited for it, and leaves.

import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { backendInKey, tags } from "../core/index/marks.ts";
import { advance } from "../engine/advance.ts";
import type { Context } from "../engine/context.ts";
import { pausesInForce } from "../engine/gate/pauses.ts";
import { releaseOwnLock } from "../engine/home/small-processes.ts";
import { openContext } from "../engine/open-context.ts";
import { ADMISSION_LOCK } from "../store/store.ts";

/** Short, because a timer stands still while the machine sleeps, and a pause may be lifted or shortened. */
const LOOK_MS = 1000;

/** Empty where nothing waits for a pause to end. Else all pauses, since a task may fall back on any backend. */
async function pausedAndWaiting(context: Context): Promise<string> {
  const waiting = new Set((await context.store.marks(tags.waiting)).map(({ key }) => backendInKey(key)));
  for (const { key } of await context.store.marks(tags.awaitsReviewer)) waiting.add(key);
  const paused = [...(await pausesInForce(context)).keys()];
  return paused.some((backend) => waiting.has(backend)) ? paused.join() : "";
}

const leaveIfIdle = (context: Context) =>
  context.store.withLock(ADMISSION_LOCK, async () => {
    if (await pausedAndWaiting(context)) return false;
    releaseOwnLock();
    return true;
  });

async function main([path = "", queue = ""]: string[]): Promise<void> {
  const context = await openContext({ path, queue, store: "files" });
  for (let before = ""; existsSync(queue); await sleep(LOOK_MS)) {
    const now = await pausedAndWaiting(context);
    const hasLeft = !now && (await leaveIfIdle(context));
    if (hasLeft || now !== before) await advance(context);
    if (hasLeft) break;
    before = now;
  }
}

void main(process.argv.slice(2));
