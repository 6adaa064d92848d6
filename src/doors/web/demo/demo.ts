// `taskyard demo --ui`: the review page over a throw-away home, filled by really running tasks.

import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { OPERATOR } from "../../../core/config/caller.ts";
import type { Context } from "../../../engine/context.ts";
import { configPath, type Home } from "../../../engine/home/home.ts";
import { locateHome } from "../../../engine/home/locate.ts";
import { openContext } from "../../../engine/open-context.ts";
import { control } from "../../../features/control/control.ts";
import { submit } from "../../../features/control/submit.ts";
import { waitForLock } from "../../../platform/lock.ts";
import { realPath } from "../../../platform/paths.ts";
import { FILES } from "../../../supervisor/folder.ts";
import { serveUi, type UiOptions, untilStopped } from "../serve.ts";
import { PROJECTS, SCENES } from "./scenes.ts";
import { WORKER } from "./worker.ts";

const WAIT_S = 60;
/** In each repository's own config, so that they hold for merges too. */
const GIT_SETTINGS = `[user]
name = Taskyard demo
email = demo@example.com
[commit]
gpgsign = false
[core]
hooksPath = .git/hooks
`;

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

async function makeProject(cwd: string, files: Record<string, string>): Promise<void> {
  for (const [path, text] of Object.entries(files)) write(join(cwd, path), text);
  const git = (...args: string[]) => execa("git", args, { cwd });
  await git("init", "--initial-branch=main");
  appendFileSync(join(cwd, ".git", "config"), GIT_SETTINGS);
  await git("add", "--all");
  await git("commit", "--no-verify", `--message=Start the ${basename(cwd)}`);
}

/** It waits for no run: the page shows them as they go. */
async function play(context: Context, root: string, signal: AbortSignal): Promise<void> {
  for (const [name, files] of Object.entries(PROJECTS)) await makeProject(join(root, name), files);
  for (const { cwd = "shop", ...scene } of SCENES)
    if (!signal.aborted) await submit(context, OPERATOR, { ...scene, cwd: join(root, cwd) });
}

/** Runs outlive the process that started them, so they are stopped before their home goes. */
async function cancelOpenTasks(context: Context): Promise<void> {
  for (const states of [["approved"], ["in-progress"]]) {
    for (const { id, runs } of (await context.store.list({ states, order: "newest", limit: Infinity }))
      .rows) {
      const request = { action: "cancel", id, expected_run: runs.length, wait_s: WAIT_S };
      // It may have ended meanwhile.
      await control(context, OPERATOR, request).catch(() => undefined);
    }
  }
}

/**
 * A supervisor goes on writing after its task shows the outcome, and holds its lock until it exits. By then it
 * may have started a review, a merge or another run.
 */
async function stopEverything(context: Context, home: Home): Promise<void> {
  const runs = join(home.path, "runs");
  const locks = () =>
    (existsSync(runs) ? readdirSync(runs, { recursive: true, encoding: "utf8" }) : []).filter(
      (name) => basename(name) === FILES.lock,
    );
  let known: string[];
  do {
    known = locks();
    await cancelOpenTasks(context);
    for (const name of known)
      (await waitForLock(join(runs, name), AbortSignal.timeout(WAIT_S * 1000)))?.release();
  } while (locks().length > known.length);
}

/** Serves until a signal ends it, then removes all that it made. */
export async function demoUi(options: UiOptions): Promise<void> {
  const stopping = new AbortController();
  const stopped = untilStopped().then(() => stopping.abort());
  const root = realPath(mkdtempSync(join(tmpdir(), "taskyard-demo-")));
  const home = { ...locateHome(join(root, "home"), {}), store: "files" };
  const worker = { adapter: [process.execPath, join(root, "worker.mjs")] };
  write(join(root, "worker.mjs"), WORKER);
  write(
    configPath(home),
    JSON.stringify({ backends: { coder: worker, writer: worker }, defaults: { review_rounds: 1 } }),
  );
  const context = await openContext(home, true);
  try {
    process.stderr.write(`Running a few tasks in ${root}, which is removed when you stop.\n`);
    await play(context, root, stopping.signal);
    if (!stopping.signal.aborted) await serveUi(context, options, stopped);
  } finally {
    await stopEverything(context, home);
    await context.store.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}
