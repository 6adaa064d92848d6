// Follows a plan, or a task's attempts, until nothing more happens by itself.

import type { Command } from "commander";
import { isPlan } from "../../../core/plan/group.ts";
import { isIdle, ownMembers } from "../../../core/plan/standing.ts";
import type { Task } from "../../../core/task/task.ts";
import type { TaskView } from "../../../core/task/view.ts";
import { reportOn } from "../../../engine/groups/report.ts";
import { type Sight, waitForGroup } from "../../../engine/groups/watch.ts";
import { viewFor } from "../../../engine/replies/views.ts";
import { printJson, type Session, wantsJson } from "../door.ts";
import { commandLine } from "../render/command-line.ts";
import { attemptsText } from "../render/group.ts";
import { nextSteps } from "../render/next.ts";
import { headline } from "../render/task.ts";
import { interruption } from "../tasks/follow.ts";
import { lines, paragraphs, print } from "../terminal.ts";
import { liveBoard } from "./board.ts";
import { progressReader } from "./progress.ts";
import { reportText } from "./report.ts";

/** What exit status 0 promises: every task of a plan has landed, or some attempt can be accepted. */
function hasGroupSucceeded({ group, all }: Sight, view: TaskView): boolean {
  if (!isPlan(group))
    return (view.attempts ?? []).some(
      ({ evidence, state }) => ["completed", "accepted", "merged"].includes(state) && evidence !== "failed",
    );
  return isIdle(all) && ownMembers(group, all).every(({ standing }) => standing === "done");
}

export async function attendGroup(
  command: Command,
  { context, caller }: Session,
  reply: { task: TaskView },
  { seconds = Infinity, signal }: { seconds?: number; signal: AbortSignal },
): Promise<void> {
  const board = wantsJson(command) ? undefined : liveBoard();
  const read = progressReader(context);
  const onSight = board && (async (seen: Sight) => board.show(await read(seen)));
  const sight = await waitForGroup(context, reply.task.uuid, {
    seconds,
    signal,
    until: "idle",
    onSight,
  }).finally(board?.end);
  const { timed_out } = sight;
  const task = await viewFor(context, caller, sight.group);
  if (timed_out || !hasGroupSucceeded(sight, task)) process.exitCode = 1;
  const hasReport = !timed_out && isPlan(sight.group);
  const text = hasReport
    ? (await reportOn(context, caller, { plan: task.uuid, command: commandLine })).text
    : undefined;
  if (!board) return printJson({ ...reply, task, text, timed_out });

  if (process.stdout.isTTY) print("");
  const farewell = timed_out && "It goes on in the background.";
  print(
    text
      ? reportText(text)
      : paragraphs(attemptsText(task), lines(headline(task), farewell, nextSteps(task))),
  );
}

export async function followGroup(command: Command, session: Session, group: Task): Promise<void> {
  const task = await viewFor(session.context, session.caller, group);
  await attendGroup(command, session, { task }, { signal: interruption() });
}
