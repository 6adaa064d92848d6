// Decides whether a saved notice is to be sent: its cause is on record, and nobody has sent it before.
import { type Cause, hasHappened, isOvertaken, type SavedNotice } from "../../core/notices/delivery.ts";
import { parseTime } from "../../core/time.ts";
import type { Context } from "../context.ts";
import { ANNOUNCED_PAUSES } from "../gate/pauses.ts";

/** By then the writer has written, or is dead. */
const CAUSE_WAIT_MS = 60_000;

/** Where the store remembers that this has been announced, for every machine and for the dispatcher. */
function memoryOf({ store }: Context, { notice, saved_at }: SavedNotice, { uuid, pause }: Cause) {
  if (!pause) {
    const name = `notice-${notice.id}`;
    return {
      holds: async () => (await store.files.size(uuid, name)) !== undefined,
      keep: () => store.files.write(uuid, name, notice.event),
    };
  }
  const announcedUntil = async () => String(await store.documents.get(ANNOUNCED_PAUSES, pause.backend));
  return {
    holds: async () => saved_at < (parseTime(await announcedUntil()) ?? 0),
    keep: () => store.documents.put(ANNOUNCED_PAUSES, pause.backend, pause.until),
  };
}

/** `onConfirmed` comes before the store's note, so that a crash between them repeats a notice and loses none. */
export async function confirm(
  context: Context,
  saved: SavedNotice,
  cause: Cause,
  onConfirmed: () => void,
): Promise<"send" | "drop" | "wait"> {
  const task = await context.store.get(cause.uuid);
  if (!hasHappened(cause, task))
    return isOvertaken(cause, task) || Date.now() - saved.saved_at > CAUSE_WAIT_MS ? "drop" : "wait";
  const memory = memoryOf(context, saved, cause);
  return context.store.withLock("notices", async () => {
    if (await memory.holds()) return "drop";
    onConfirmed();
    await memory.keep();
    return "send";
  });
}
