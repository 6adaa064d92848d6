import { type Caller, operatorOnly } from "../core/config/caller.ts";
import { parseRunning, tags } from "../core/index/marks.ts";
import { refuse } from "../core/refusal.ts";
import { advance } from "./advance.ts";
import type { Context } from "./context.ts";
import { refreshAll } from "./find.ts";
import { liftPause, pausesInForce } from "./gate/pauses.ts";
import { backendAnywhere } from "./machines/presence.ts";

export async function listBackends(context: Context) {
  await refreshAll(context);
  const found = await context.machines.offers();
  const running = (await context.store.marks(tags.running)).map(({ key }) => parseRunning(key).backend);
  const pauses = await pausesInForce(context);
  const backends = found.map((offer) => ({
    ...offer,
    running: running.filter((name) => name === offer.name).length,
    paused_until: pauses.get(offer.name),
  }));
  return { backends };
}

export async function resumeBackend(context: Context, caller: Caller, name: string): Promise<void> {
  refuse(operatorOnly(caller, "lift a pause"));
  await liftPause(context, (await backendAnywhere(context, name)).name);
  await advance(context);
}
