import type { CheckFact } from "../../core/verdict/evidence.ts";
import type { InRepository, Shell } from "../workplace.ts";

/** Stops at the first command that does not pass, and returns it. */
export async function runSetupCommands(
  place: InRepository,
  commands: string[],
  cwd: string,
  shell: Shell,
): Promise<CheckFact | undefined> {
  for (const command of commands) {
    const fact = await shell.run(command, cwd, { TASKYARD_SOURCE: place.repository }, { role: "setup" });
    if (fact.status !== "passed") return fact;
  }
  return undefined;
}
