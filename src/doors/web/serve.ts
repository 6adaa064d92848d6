// `taskyard ui`: the review page alone, on loopback.

import { spawn } from "node:child_process";
import { Hono } from "hono";
import type { Context } from "../../engine/context.ts";
import { system } from "../../platform/system.ts";
import { print, say } from "../cli/terminal.ts";
import { guard } from "../http/guard.ts";
import { type Bindings, listen } from "../http/listen.ts";
import { METRICS_TYPE, metricsText } from "../http/metrics.ts";
import { reviewPage } from "./routes.ts";

export interface UiOptions {
  /** Default: any free one. */
  port?: number;
  open: boolean;
}

function openBrowser(link: string): void {
  const { BROWSER } = process.env;
  const [opener = "", ...args] = BROWSER ? [BROWSER, link] : system.browser(link);
  spawn(opener, args, { stdio: "ignore", detached: true })
    .on("error", () => say(`No browser could be opened with ${opener}. Open the link above.`))
    .unref();
}

/** Resolves on the first signal that asks this process to end. The same signal again ends it at once. */
export const untilStopped = (): Promise<void> =>
  new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => resolve());
  });

export async function serveUi(context: Context, { port = 0, open }: UiOptions, stopped = untilStopped()) {
  const page = reviewPage(context);
  const app = new Hono<{ Bindings: Bindings }>();
  app.use(guard({ checkHost: true }));
  app.get("/metrics", page.signedIn, async (c) =>
    c.body(await metricsText(context), 200, { "Content-Type": METRICS_TYPE }),
  );
  app.route("/", page.app);

  // Reads the index now, so that the first view need not.
  await context.store.list({ order: "attention", limit: 1 });
  const { url, close } = await listen(app, { host: "127.0.0.1", port });
  // A terminal always shows a link that works. A pipe gets one, since its reader may have gone.
  const offer = (lead: string): void =>
    print(lead + url + page.signInPath(process.stdout.isTTY ? offerAnother : undefined));
  const offerAnother = () => offer("For another browser: ");
  offer("");
  say("The link signs one browser in. Press Ctrl-C to stop.");
  if (open) openBrowser(url + page.signInPath());
  await stopped;
  await close();
}
