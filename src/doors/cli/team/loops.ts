// `taskyard work` and `taskyard team up`.
import { setMaxListeners } from "node:events";
import type { Command } from "commander";
import { messageOf, must } from "../../../core/refusal.ts";
import { type WorkSettings, workSchema } from "../../../core/team/requests.ts";
import { validate } from "../../../core/validate.ts";
import { detachTeammate, readTeamFile } from "../../../features/team/crew.ts";
import { existingDirectory } from "../../../features/team/directory.ts";
import { requireWorkable, type WorkEvent, work } from "../../../features/team/work.ts";
import { answer, printJson, type Session, wantsJson, withSession } from "../door.ts";
import { oneLine, paint, print, table } from "../terminal.ts";
import { describeEvent } from "./events.ts";

/** The first Ctrl-C lets runs finish, the second cancels them, and a third ends the process. */
function interrupts() {
  const [finish, cancel] = [new AbortController(), new AbortController()];
  setMaxListeners(0, finish.signal, cancel.signal);
  function onInterrupt(): void {
    const isSecond = finish.signal.aborted;
    process.stderr.write(
      isSecond ? "Cancelling.\n" : "Leaving after the current run. Ctrl-C again cancels it.\n",
    );
    (isSecond ? cancel : finish).abort();
    if (isSecond) process.off("SIGINT", onInterrupt);
  }
  process.on("SIGINT", onInterrupt);
  return { finish: finish.signal, cancel: cancel.signal };
}

async function requireAll({ context, caller }: Session, team: WorkSettings[]): Promise<void> {
  for (const settings of team) await requireWorkable(context, caller, settings);
}

function runLoops(command: Command, readTeam: () => WorkSettings[]): Promise<void> {
  const json = wantsJson(command);
  return withSession(command, async (session) => {
    const team = readTeam();
    await requireAll(session, team);
    const signals = interrupts();
    const width = Math.max(...team.map(({ name }) => name.length));
    function say(name: string, text: string): void {
      const time = paint("dim", new Date().toTimeString().slice(0, 8));
      if (!json) print(`${time} ${paint("bold", name.padEnd(width))} ${oneLine(text)}`);
    }
    const loops = team.map(async (settings) => {
      const onEvent = (event: WorkEvent) => say(settings.name, describeEvent(event));
      return work(session.context, settings, { ...signals, onEvent }).catch((error) => {
        say(settings.name, `stopped: ${messageOf(error)}`);
        throw error;
      });
    });
    // One teammate's failure leaves the store open for the others.
    await Promise.allSettled(loops);
    const teammates = await Promise.all(loops);
    if (json) printJson({ teammates });
    if (signals.cancel.aborted) process.exitCode = 1;
  });
}

export function workCommand(command: Command, options: Record<string, unknown>): Promise<void> {
  const { as: name, idleTimeout: idle_timeout, ...rest } = options;
  return runLoops(command, () => [
    { ...must(validate(workSchema, { name, idle_timeout, ...rest }, "work")), cwd: existingDirectory(".") },
  ]);
}

export const upCommand = (command: Command, file: string): Promise<void> =>
  runLoops(command, () => readTeamFile(file));

export const detachCommand = (command: Command, file: string): Promise<void> =>
  answer(
    command,
    async (session) => {
      const team = readTeamFile(file);
      await requireAll(session, team);
      return { teammates: await Promise.all(team.map((one) => detachTeammate(session.context, one))) };
    },
    ({ teammates }) => {
      const rows = teammates.map(({ name, pid, log }) => [name, `${pid}`, oneLine(log)]);
      const next = "`taskyard team` shows their work, and `taskyard team down` ends it.";
      return `${table(["NAME", "PID", "LOG"], rows)}\n${next}`;
    },
  );
