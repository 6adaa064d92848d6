import { existsSync } from "node:fs";
import { collect } from "../../core/collect.ts";
import { type Caller, operatorOnly } from "../../core/config/caller.ts";
import { tags, timeKey } from "../../core/index/marks.ts";
import { Refusal, refuse } from "../../core/refusal.ts";
import { idOf } from "../../core/task/state.ts";
import type { Context } from "../../engine/context.ts";
import { openHome } from "../../engine/home/home.ts";
import { locateHome } from "../../engine/home/locate.ts";
import { realPath } from "../../platform/paths.ts";
import { unavailable } from "../../store/files/failure.ts";
import { copyStore, type OnProgress } from "../../store/migration.ts";
import { openStore } from "../../store/open.ts";
import { ADMISSION_LOCK, type Store } from "../../store/store.ts";

const LIVE_NAMED_MAX = 5;

function openTarget({ home }: Context, address: string): Promise<Store> {
  // A mistyped URL must not become a directory with a password in its name.
  const isDirectory = !/^(files|\s*)$|^[^/]*[:@=]/.test(address);
  if (!isDirectory) return openStore(address, { queue: home.queue, home: home.path });
  const other = locateHome(address, {});
  try {
    openHome(other);
  } catch (error) {
    unavailable(error);
  }
  return openStore("files", { queue: other.queue, home: other.path });
}

function refuseSame(from: Store, to: Store): void {
  const placeOf = ({ name }: Store) => (existsSync(name) ? realPath(name) : name);
  if (placeOf(from) !== placeOf(to)) return;
  throw new Refusal(
    "invalid_input",
    `${to.name} is the store in use. Name the source with --store, or another target.`,
  );
}

async function refuseLive(store: Store): Promise<void> {
  // A listing gives their marks to records that were copied in by hand.
  await store.list({ order: "newest", limit: 0 });
  const now = timeKey(await store.now());
  const live = [
    ...(await collect(store.marked(tags.running), LIVE_NAMED_MAX)),
    ...(await collect(store.marked(tags.busy), LIVE_NAMED_MAX)),
    ...(await collect(
      store.marked(tags.leased, (key) => key > now),
      LIVE_NAMED_MAX,
    )),
  ];
  if (live.length === 0) return;
  throw new Refusal(
    "still_running",
    `Work is live on ${[...new Set(live.map(idOf))].join(", ")}. Wait for it or cancel it, then migrate again.`,
  );
}

/** `address` is a PostgreSQL URL, `files` for this home, or the directory of another home. */
export async function migrate(context: Context, caller: Caller, address: string, onProgress: OnProgress) {
  refuse(operatorOnly(caller, "migrate"));
  const { store } = context;
  const target = await openTarget(context, address);
  try {
    refuseSame(store, target);
    // No supervised run starts meanwhile.
    return await store.withLock(ADMISSION_LOCK, async () => {
      await refuseLive(store);
      return copyStore(store, target, onProgress);
    });
  } finally {
    await target.close();
  }
}
