import type { Command } from "commander";
import { NoBackendNamed } from "../../../engine/project/only-backend.ts";
import { submit } from "../../../features/control/submit.ts";
import { printJson, wantsJson, withSession } from "../door.ts";
import { nextSteps } from "../render/next.ts";
import { headline } from "../render/task.ts";
import { harmless, lines, print, say } from "../terminal.ts";
import { attend } from "./attend.ts";
import { argumentsOf, SUBMIT } from "./flags.ts";
import { interruption } from "./follow.ts";
import { idFor, promptFrom } from "./prompt.ts";

export async function run(command: Command, given: string): Promise<void> {
  const { wait_s: seconds, ...flags } = argumentsOf(command, ...Object.values(SUBMIT));
  const isDetached = command.opts().detach || flags.start === false || seconds === 0;

  await withSession(command, async (session) => {
    const prompt = await promptFrom(given);
    // From here on a Ctrl-C must not keep the task's id from the user.
    const signal = interruption();
    const reply = await submit(session.context, session.caller, {
      id: idFor(prompt),
      prompt,
      ...flags,
    }).catch((error) => {
      if (error instanceof NoBackendNamed)
        command.error(`error: say who does it, with --backend <name>\n${error.message}`);
      throw error;
    });
    if (reply.duplicate && !wantsJson(command)) say("That task was submitted before; nothing starts twice.");
    if (reply.notice && !wantsJson(command)) say(harmless(reply.notice));
    if (!isDetached)
      await attend(command, session, reply, { from: reply.duplicate ? reply.task.run : 1, seconds, signal });
    else if (wantsJson(command)) printJson(reply);
    else print(lines(headline(reply.task), nextSteps(reply.task)));
  });
}
