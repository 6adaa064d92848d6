// A process that is no runner may end before a job that it started, so each home gets one that stays to deliver.
import { inheritable } from "../../core/run/environment.ts";
import type { Context } from "../context.ts";
import { wakeSmallProcess } from "../home/small-processes.ts";

/** Call it once the job is in the outbox: a courier that is leaving looks there again after it lets go. */
export const wakeCourier = ({ home }: Context): Promise<void> =>
  wakeSmallProcess(home, "courier", { ...inheritable(process.env), TASKYARD_STORE: home.store });
