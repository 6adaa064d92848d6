import { once } from "node:events";
import { openContext } from "../controller/context.ts";
import type { Home } from "../controller/home.ts";
import { loadToolSets } from "../mcp/tool-sets.ts";
import { httpApp } from "./app.ts";
import { listen } from "./listen.ts";
import { type Flags, settingsOf } from "./settings.ts";

/** Serves until SIGTERM or SIGINT. Runs go on without it. */
export async function serveHttp(home: Home, flags: Flags): Promise<void> {
  const settings = settingsOf(home, flags);
  const sets = await loadToolSets(flags.tools);
  const stop = new AbortController();
  const stopped = once(stop.signal, "abort");
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => stop.abort());

  const context = await openContext(home);
  try {
    // A wrong config.yml stops the start, and the first client does not pay for reading the queue.
    context.config();
    await context.store.list({ order: "newest", limit: 0 });
    const { url, close } = await listen(await httpApp(context, settings, sets), settings.address);
    const agents = settings.credentials.agents.map(({ name }) => name);
    await context.log("info", `Listening on ${url}`, { url, queue: home.queue, agents });
    await stopped;
    await close();
    await context.log("info", "Stopped");
  } finally {
    await context.store.close();
  }
}
