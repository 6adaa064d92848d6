// What every command does: open the home, identify the caller, call a use case, and render its answer.
import { type Command, CommanderError } from "commander";
import type { Caller } from "../../core/config/caller.ts";
import type { Context } from "../../engine/context.ts";
import type { Home } from "../../engine/home/home.ts";
import type { Identity } from "../../engine/home/identity.ts";
import { locateHome } from "../../engine/home/locate.ts";
import { print, say } from "./terminal.ts";

export interface Session {
  context: Context;
  caller: Caller;
}

export function homeOf(command: Command): Home {
  const { home, store } = command.optsWithGlobals();
  return { ...locateHome(home), ...(store && { store }) };
}

export const wantsJson = (command: Command): boolean => command.optsWithGlobals().json === true;

export const printJson = (reply: object): void => print(JSON.stringify({ ok: true, ...reply }));

/** As it is under `--json`, else rendered. */
export function printReply<T extends object>(command: Command, reply: T, render: (reply: T) => string): void {
  if (wantsJson(command)) printJson(reply);
  else print(render(reply));
}

/** Prints a failure as `--json` asks, and sets the exit status. */
export async function fail(command: Command, error: unknown): Promise<void> {
  // Wrong usage has been explained already, and has an exit status of its own.
  if (error instanceof CommanderError) throw error;
  const failure = await (await import("../../engine/replies/reply.ts")).failureOf(error);
  process.exitCode = 1;
  if (wantsJson(command)) print(JSON.stringify(failure));
  else say((await import("./render/next.ts")).failureText(failure, command.name()));
}

/** Without an identity the caller is the operator, unless this process is inside a run. */
export async function withSession(
  command: Command,
  work: (session: Session) => Promise<void>,
  identity?: Identity,
): Promise<void> {
  try {
    const [{ openContext }, { identify }] = await Promise.all([
      import("../../engine/open-context.ts"),
      import("../../engine/home/identity.ts"),
    ]);
    const context = await openContext(homeOf(command), true);
    try {
      await work({ context, caller: await identify(context, identity) });
    } finally {
      await context.store.close();
    }
  } catch (error) {
    await fail(command, error);
  }
}

/** For a command with one answer. */
export const answer = <T extends object>(
  command: Command,
  ask: (session: Session) => Promise<T>,
  render: (reply: T) => string,
): Promise<void> => withSession(command, async (session) => printReply(command, await ask(session), render));
