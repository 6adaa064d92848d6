// The git commands that a run gave, as git itself logs them. They tell the run's doing from the user's.
import { statSync } from "node:fs";
import { join } from "node:path";
import type { Workplace } from "../workplace.ts";

export interface GitCommand {
  /** As git resolved it, so that an alias hides nothing. */
  name: string;
  args: string[];
  /** The checkout that it worked in. Absent inside a git directory. */
  checkout?: string;
}

export const traceFile = ({ ledger }: Workplace): string => join(ledger, "git-trace.jsonl");

/** For the adapter. A sandbox leaves nothing shared that could be changed. */
export const traceVariables = (place?: Workplace): Record<string, string> =>
  place?.worktree && !place.sandbox
    ? { GIT_TRACE2_EVENT: traceFile(place), GIT_TRACE2_EVENT_BRIEF: "1", GIT_TRACE2_EVENT_NESTING: "1" }
    : {};

const WANTED = /^\{"event":"(start|def_repo|cmd_name)"/;

interface TraceEvent {
  sid: string;
  argv?: string[];
  worktree?: string;
  name?: string;
}

function parse(line: string): TraceEvent | undefined {
  try {
    return WANTED.test(line) ? JSON.parse(line) : undefined;
  } catch {
    // A git that is killed may leave half a line.
    return undefined;
  }
}

export async function readTrace(file: string): Promise<GitCommand[]> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return [];
  // Every supervisor loads this file before its adapter, and few get here.
  const { open } = await import("node:fs/promises");
  const commands = new Map<string, GitCommand>();
  for await (const line of (await open(file)).readLines()) {
    const event = parse(line);
    if (!event) continue;
    const { name = "", args = [], checkout } = commands.get(event.sid) ?? {};
    commands.set(event.sid, {
      name: event.name ?? name,
      args: event.argv?.slice(1).map(String) ?? args,
      checkout: event.worktree ?? checkout,
    });
  }
  return [...commands.values()];
}
