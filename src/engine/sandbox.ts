import { Refusal } from "../core/refusal.ts";
import type { SandboxPolicy } from "../core/sandbox/policy.ts";
import { termsOf } from "../core/task/state.ts";
import type { Task } from "../core/task/task.ts";
import { system } from "../platform/system.ts";
import type { Context } from "./context.ts";
import { expandHome } from "./home/locate.ts";

/** Asking takes a process, and bubblewrap may be installed while a server runs. */
const ANSWER_MS = 30_000;
let answer: { until: number; why?: string } | undefined;

/** Why this machine can make no sandbox, with the remedy. */
export function whyNoSandboxHere(): string | undefined {
  if (!answer || answer.until < performance.now())
    answer = { until: performance.now() + ANSWER_MS, why: system.whyNoSandbox() };
  return answer.why;
}

/** For a new task. With runners, one that is away just now will do. */
export async function requireSandbox({ machines }: Context, forTeammate: boolean): Promise<void> {
  const runners = (await machines.known()).flatMap(({ runner }) => runner ?? []);
  if (runners.some(({ sandbox }) => sandbox)) return;
  const why =
    runners.length && !forTeammate
      ? "No runner offers one. `taskyard doctor` on a runner's machine says why."
      : whyNoSandboxHere();
  if (why) throw new Refusal("blocked", `The task needs a sandbox, and never runs without. ${why}`);
}

export function sandboxPolicyOf({ home, config }: Context, task: Task): SandboxPolicy | undefined {
  if (!termsOf(task)?.sandbox) return undefined;
  const { sandbox_paths, sandbox_check_network, backends } = config();
  return {
    hidden: [home.path, home.queue],
    read: sandbox_paths.read.map(expandHome),
    write: sandbox_paths.write.map(expandHome),
    checksHaveNetwork: sandbox_check_network,
    backendVariables: Object.values(backends).flatMap(({ env }) => Object.keys(env)),
    isDelegated: Boolean(task.taskyard.depth),
  };
}
