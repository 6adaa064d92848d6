import type { Command } from "commander";
import { findTask } from "../../controller/find.ts";
import { viewsOf } from "../../controller/views.ts";
import { waitFor } from "../../controller/wait.ts";
import { needsSomebody } from "../../core/state.ts";
import type { Task } from "../../core/task.ts";
import { answer } from "../door.ts";
import { tasksTable } from "../render/list.ts";
import { liveLine } from "../render/live.ts";
import { nextSteps } from "../render/next.ts";
import { headline } from "../render/task.ts";
import { lines } from "../terminal.ts";
import { hasSucceeded, interruption } from "./follow.ts";
import { checkedQuery } from "./read.ts";

export function wait(command: Command, given: string[]): Promise<void> {
  const { waitS: seconds = Infinity, all } = command.opts();
  const ids = [...new Set(given)];
  return answer(
    command,
    async ({ context, caller }) => {
      checkedQuery({ action: "wait", ids });
      const read = () => Promise.all(ids.map((id) => findTask(context, id)));
      await read();
      const deadline = performance.now() + seconds * 1000;
      const live = liveLine();
      const waiting = { signal: interruption(), onProgress: live.show };
      let timed_out = false;
      for (const group of all ? ids.map((id) => [id]) : [ids]) {
        const left = Math.max(deadline - performance.now(), 0) / 1000;
        timed_out ||= (await waitFor(context, group, left, waiting)).timed_out;
      }
      live.end();

      const tasks: Task[] = await read();
      const needy = await viewsOf(context, caller, tasks.filter(needsSomebody));
      const others = tasks.filter((task) => !needsSomebody(task));
      if (timed_out || !needy.every(hasSucceeded)) process.exitCode = 1;
      return { tasks: [...needy, ...(await viewsOf(context, caller, others))], timed_out };
    },
    ({ tasks, timed_out }) => {
      const [only] = tasks.length === 1 ? tasks : [];
      const verdict = timed_out && "The wait is over, and the work goes on.";
      return only ? lines(headline(only), verdict, nextSteps(only)) : lines(tasksTable(tasks), verdict);
    },
  );
}
