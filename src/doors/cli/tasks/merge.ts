// `taskyard merge`. It needs no run number, since a task lands the run that was accepted.
import type { Command } from "commander";
import { here } from "../../../engine/project/here.ts";
import { mergeMany } from "../../../features/control/merge-many.ts";
import { findRepository } from "../../../workspace/repository.ts";
import { answer } from "../door.ts";
import { liveLine } from "../render/live.ts";
import { nextSteps } from "../render/next.ts";
import { headline } from "../render/task.ts";
import { harmless, indent, lines, oneLine, paint } from "../terminal.ts";
import { act } from "./control.ts";
import { interruption } from "./follow.ts";
import { checkedQuery } from "./read.ts";

function mergedText({ tasks, not_merged }: Awaited<ReturnType<typeof mergeMany>>): string {
  const failures = not_merged.flatMap(({ id, code, error }) => {
    const task = tasks.find((one) => one.id === id);
    const cause = `${paint("red", code)}: ${harmless(error)}`;
    return [`${paint("bold", oneLine(id))}: not merged`, indent(lines(cause, task && nextSteps(task)))];
  });
  const others = tasks.filter((task) => !not_merged.some(({ id }) => id === task.id));
  return lines(...others.map(headline), ...failures) || "No accepted work is waiting to land.";
}

export async function merge(command: Command, ids: string[]): Promise<void> {
  const { all, here: isHere, expectedRun, message, note, override, waitS = Infinity } = command.opts();
  if (Boolean(all) === ids.length > 0) command.error("error: give one or more ids, or --all");
  if (isHere && !all) command.error("error: --here belongs to --all");
  const [only] = ids.length === 1 ? ids : [];
  if (only) return act(command, "merge", only);
  if (expectedRun !== undefined || message !== undefined || override)
    command.error("error: --expected-run, --message and --override belong to the merge of one task");
  if (isHere && !findRepository(process.cwd())) command.error("error: --here needs a git repository");
  return answer(
    command,
    async ({ context, caller }) => {
      for (const id of ids) checkedQuery({ action: "get", id });
      const live = liveLine();
      const repository = isHere ? here(context).repository : undefined;
      const request = { ids: all ? undefined : ids, repository, note, wait_s: waitS };
      const reply = await mergeMany(context, caller, request, {
        signal: interruption(),
        onProgress: live.show,
      }).finally(live.end);
      if (reply.not_merged.length > 0 || reply.timed_out) process.exitCode = 1;
      return reply;
    },
    mergedText,
  );
}
