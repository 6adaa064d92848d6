// A notice is saved, and its notifier started, before the write that causes it. So no crash can leave the
// write without its notice, and the notifier drops a notice whose write never came.
import { channelsOf, isWanted, type Notify } from "../../core/notices/config.ts";
import { savedNotice } from "../../core/notices/delivery.ts";
import type { Notice } from "../../core/notices/notice.ts";
import { messageOf, Refusal } from "../../core/refusal.ts";
import { inheritable } from "../../core/run/environment.ts";
import type { Task } from "../../core/task/task.ts";
import type { Context } from "../context.ts";
import { wakeSmallProcess } from "../home/small-processes.ts";
import { addSaved, savedNames } from "./saved.ts";
import { soundConfig } from "./sound-config.ts";

/** Undefined while there is nowhere to send a notice. */
export function receiversOf(context: Context): Notify | undefined {
  const notify = soundConfig(context)?.notify;
  return notify && channelsOf(notify).length > 0 ? notify : undefined;
}

/** Starts the notifier if notices wait. One that is leaving looks for them again after it lets go. */
export async function wakeNotifier(context: Context): Promise<void> {
  const { home } = context;
  if (savedNames(home).length === 0 || !receiversOf(context)) return;
  await wakeSmallProcess(home, "notifier", { ...inheritable(process.env), TASKYARD_STORE: home.store });
}

/**
 * `task` is as it is about to be written, or as it is. While config.yml is wrong every notice is saved, to be
 * sorted out once it is mended. A notice that cannot be saved refuses the change, as a full disk does.
 */
export async function raiseNotices(context: Context, task: Task, notices: Notice[]): Promise<void> {
  if (notices.length === 0) return;
  const notify = soundConfig(context)?.notify;
  const wanted = notices.filter(({ event }) => !notify || isWanted(notify, event));
  if (wanted.length === 0) return;
  try {
    for (const notice of wanted) addSaved(context.home, savedNotice(notice, task, Date.now()));
  } catch (error) {
    throw new Refusal(
      "store_unavailable",
      `A notice could not be saved: ${messageOf(error)}. Mend that, and try again.`,
    );
  }
  await wakeNotifier(context).catch((err) => context.log("error", "The notifier did not start", { err }));
}
