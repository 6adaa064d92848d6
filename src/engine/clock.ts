// A run that waits for a pause to end has no other process to start it, so each home gets one that does.
import type { Context } from "./context.ts";
import { wakeSmallProcess } from "./home/small-processes.ts";

/** Call it under the admission lock, under which a clock leaves, so that such a one is never taken for a live one. */
export const wakeClock = ({ home }: Context): Promise<void> => wakeSmallProcess(home, "clock");
