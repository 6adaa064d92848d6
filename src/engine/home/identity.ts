import { agentNameProblem } from "../../core/config/agent-names.ts";
import { agentCaller, type Caller, OPERATOR } from "../../core/config/caller.ts";
import { parseMark, RUN_VARIABLE, SANDBOX_VARIABLE } from "../../core/run/environment.ts";
import { idOf } from "../../core/task/state.ts";
import type { Context } from "../context.ts";

export interface Identity {
  name: string;
  role?: string;
  team?: string;
}

/** The caller of a local process: the named agent, or else the operator. Inside a run it is that run's worker. */
export async function identify(context: Context, asked?: Identity): Promise<Caller> {
  const config = context.config();
  const problem = asked && agentNameProblem(asked.name);
  if (problem) throw problem;
  const marked = process.env[RUN_VARIABLE];
  if (!marked) return asked ? agentCaller(config, asked.name, asked) : OPERATOR;

  const mark = parseMark(marked);
  const task = mark && (await context.store.get(mark.uuid).catch(() => undefined));
  const worker = task?.taskyard.runs.find(({ n }) => n === mark?.run)?.worker;
  // No agent's name can hold a colon, so nobody else is ever taken for this worker.
  const name = worker ?? `worker:${task ? idOf(task) : (mark?.uuid ?? "unknown")}`;
  return {
    ...agentCaller(config, name, asked?.name === name ? asked : {}),
    kind: "agent",
    depth: mark?.depth ?? 1,
    parent: mark?.uuid,
    ...(process.env[SANDBOX_VARIABLE] && { isSandboxed: true }),
  };
}
