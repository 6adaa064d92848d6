import { collect } from "../../../core/collect.ts";
import { tags } from "../../../core/index/marks.ts";
import { isExpired, rowOf } from "../../../core/index/rows.ts";
import { TERMINAL_STATUSES } from "../../../core/task/task.ts";
import { changeTask } from "../../../engine/tasks/change.ts";
import { type Dispatcher, tryWrite } from "./dispatcher.ts";

/** Returns how many tasks it moved. */
export async function archiveExpired(dispatcher: Dispatcher): Promise<number> {
  const { store } = dispatcher.context;
  const { rows } = await store.list({ statuses: [...TERMINAL_STATUSES], order: "newest", limit: Infinity });
  const listedAt = await store.now();
  let count = 0;
  for (const { uuid } of rows.filter((row) => isExpired(row, listedAt))) {
    if (dispatcher.signal?.aborted) break;
    const task = await tryWrite(dispatcher, uuid, async (isInTime) => {
      const { written } = await changeTask(dispatcher.context, uuid, async (current, now) => {
        if (!isInTime() || !isExpired(rowOf(current), now)) return current;
        const isNeeded = (await collect(store.marked(tags.after(uuid)), 1)).length > 0;
        return isNeeded ? current : { ...current, queue_location: "archive" };
      });
      return written;
    });
    if (task?.queue_location === "archive") count++;
  }
  return count;
}
