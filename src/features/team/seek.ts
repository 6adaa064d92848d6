import type { Context } from "../../engine/context.ts";
import { refreshAll } from "../../engine/find.ts";
import { lookUntil } from "../../engine/wait.ts";

/**
 * Looks for work at once, then on each change and every `pollMs`. The first look is the usual one, and
 * pays for nothing else.
 */
export async function seekWork<T>(
  context: Context,
  look: () => Promise<T | undefined>,
  options: { seconds: number; pollMs: number; signal?: AbortSignal },
): Promise<T | undefined> {
  const found = options.signal?.aborted ? undefined : await look();
  if (found !== undefined) return found;
  let listed: Promise<unknown> | undefined;
  async function lookAfresh(): Promise<T | undefined> {
    // Other programs' records reach the board once they are listed or watched. The watch is on by now, so none falls between.
    listed ??= context.store.list({ order: "newest", limit: 1 });
    await listed;
    // A lost supervisor or an expired lease may be all that holds a task back.
    await refreshAll(context);
    return look();
  }
  return lookUntil(context, lookAfresh, options);
}
