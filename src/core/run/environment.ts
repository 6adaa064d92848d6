import { UUID } from "../names.ts";

// What a run inherits, and the mark by which its processes are known.

export type Environment = Record<string, string>;

/** Carried by every process of a run. */
export const RUN_VARIABLE = "TASKYARD_RUN";
/** Carried by a supervisor, which no other run's stop may touch. */
export const SUPERVISOR_VARIABLE = "TASKYARD_SUPERVISOR";

/** Set in a sandbox, and for what a supervisor does outside for a sandboxed worker. */
export const SANDBOX_VARIABLE = "TASKYARD_SANDBOX";

const OURS =
  /^(TASKYARD_(RUN|SANDBOX|SUPERVISOR|STORE)|TASK_QUEUE_(DIR|API_SECRET|TOKEN|TOKEN_.*|CLIENT_.*))$/;

/** Leaves out our own secrets, and the marks of the process that it came from. */
export const inheritable = (env: Record<string, string | undefined>): Environment =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined || OURS.test(name) ? [] : [[name, value]],
    ),
  );

export interface RunMark {
  uuid: string;
  run: number;
  /** 1 for the worker of a lead's task. */
  depth: number;
  /** Tells apart runs of the same name in two homes. */
  token: string;
}

export const formatMark = ({ uuid, run, depth, token }: RunMark): string =>
  [uuid, run, depth, token].join("/");

export function parseMark(text: string): RunMark | undefined {
  const [uuid = "", run, depth, token] = text.split("/");
  return UUID.test(uuid) && token ? { uuid, run: Number(run), depth: Number(depth) || 1, token } : undefined;
}
