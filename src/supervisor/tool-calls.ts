// What a worker's tools were asked, and refused, as the events of its runs have it.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { someOf } from "../core/cross-check/wording.ts";
import { deniedWriteIn, WRITE_REMEDY } from "../core/sandbox/policy.ts";
import type { Remark } from "../core/verdict/evidence.ts";
import { ifPresent } from "../platform/durable.ts";
import { FILES } from "./folder.ts";

function textsOf(runFolder: string, kind: "tool" | "denied"): string[] {
  const events = ifPresent(() => readFileSync(join(runFolder, FILES.events), "utf8")) ?? "";
  const wanted = events
    .split("\n")
    .filter((line) => line.includes(`"kind":"${kind}"`) && !line.endsWith('"review":true}'));
  return wanted.flatMap((line) => {
    try {
      return String(JSON.parse(line).text);
    } catch {
      // A full disk can leave half a line.
      return [];
    }
  });
}

/** Over all the task's runs on this machine. */
export const toolCallsOf = (runFolder: string): string[] =>
  (ifPresent(() => readdirSync(dirname(runFolder))) ?? [])
    .filter((name) => /^\d+$/.test(name))
    .flatMap((run) => textsOf(join(dirname(runFolder), run), "tool"));

const TOOL_REMEDY =
  "If it needed that, list the command in its backend's settings.commands in config.yml, " +
  "or raise settings.permission there, and continue.";

export function deniedIn(runFolder: string): Remark[] {
  const calls = textsOf(runFolder, "denied");
  const text = `The worker was refused: ${someOf(calls)}. ${TOOL_REMEDY}`;
  return calls.length ? [{ kind: "denied", text }] : [];
}

/** The kernel tells only the program that tried, so this is what the run's output shows of it. */
export function deniedBySandbox(runFolder: string): Remark[] {
  const read = (name: string) => ifPresent(() => readFileSync(join(runFolder, name), "utf8")) ?? "";
  const line = deniedWriteIn([FILES.stderr, FILES.result, FILES.events].map(read).join("\n"));
  return line ? [{ kind: "denied", text: `The worker was denied a write: ${line} ${WRITE_REMEDY}` }] : [];
}
