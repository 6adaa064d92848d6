import { invalid } from "../../core/refusal.ts";
import type { Context } from "../context.ts";
import { ask, UNREACHABLE } from "../machines/ask.ts";
import { machinesInContact } from "../machines/presence.ts";

/** This machine's home, then those of the runners. */
export async function homesToAsk(context: Context): Promise<string[]> {
  const others = (await machinesInContact(context)).map(({ home }) => home);
  return [...new Set([context.homeId, ...others])];
}

/** The directory as this machine sees it, or else as the first runner that has it does. */
export async function findDirectory(context: Context, cwd: string) {
  const homes = await homesToAsk(context);
  for (const home of homes) {
    const found = await ask(context, home, "survey", cwd);
    if (found && found !== UNREACHABLE) return { ...found, home };
  }
  const where = homes.length > 1 ? ", here or on a runner" : "";
  throw invalid(`cwd ${cwd} is not an existing directory${where}. Create it, or name another.`);
}
