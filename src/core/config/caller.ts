// Who is asking, and what they may do.

import { Refusal } from "../refusal.ts";
import type { Input } from "../task/input.ts";
import { idOf } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { OPERATOR_NAME } from "./agent-names.ts";
import type { Config } from "./config.ts";
import { agentNamed } from "./config.ts";

export interface Caller {
  name: string;
  kind: "operator" | "lead" | "agent";
  role?: string;
  team?: string;
  /** Set for a caller known only by a token: the backends that config.yml grants it. */
  grants?: string[];
  /** How many workers lie between it and a lead. */
  depth?: number;
  /** For a worker: the UUID of the task that it works on. */
  parent?: string;
  /** For a worker: it works in a sandbox. */
  isSandboxed?: boolean;
}

export const OPERATOR: Caller = { name: OPERATOR_NAME, kind: "operator" };
export const DEFAULT_LEAD = "orchestrator";

export function agentCaller(
  config: Config,
  name: string,
  given: { role?: string; team?: string } = {},
): Caller {
  const agent = agentNamed(config, name);
  const isLead = agent?.lead ?? name === DEFAULT_LEAD;
  return {
    name,
    kind: isLead ? "lead" : "agent",
    role: given.role ?? agent?.role,
    team: given.team ?? agent?.team,
  };
}

export const tokenCaller = (config: Config, name: string): Caller => ({
  ...agentCaller(config, name),
  grants: agentNamed(config, name)?.backends ?? [],
});

export function mayControl(caller: Caller, task: Task): Refusal | undefined {
  // Its submitter can have a task run commands, and a teammate may have submitted this one in an earlier run.
  if (caller.isSandboxed && !task.taskyard.input?.sandbox)
    return new Refusal(
      "forbidden",
      `${caller.name} works in a sandbox, and task ${idOf(task)} does not. Ask a lead or the operator.`,
    );
  if (caller.kind !== "agent" || caller.name === task.source_agent) return undefined;
  return new Refusal(
    "forbidden",
    `${caller.name} may not control task ${idOf(task)}. Ask its submitter (${task.source_agent}), a lead or the operator.`,
  );
}

export function operatorOnly(caller: Caller, deed: string): Refusal | undefined {
  if (caller.kind === "operator") return undefined;
  return new Refusal(
    "forbidden",
    `Only the operator may ${deed}, from a shell outside any run; this is ${caller.name}.`,
  );
}

/** As a `reviewer`: any backend but the worker's; and no review, although the project names one. */
export const OTHER_REVIEWER = "other";
export const NO_REVIEWER = "none";

const COMMAND_FIELDS = [
  "backend",
  "cwd",
  "repo",
  "checks",
  "hidden_checks",
  "setup",
  "artifacts",
  "isolation",
  "land",
  "sandbox",
  "fallback",
  "reviewer",
] as const;
type CommandFields = Partial<Pick<Input, (typeof COMMAND_FIELDS)[number]>>;

/** Every backend that the terms name. */
export const backendsIn = ({ backend, fallback = [], reviewer }: CommandFields): string[] =>
  [backend, ...fallback, reviewer !== OTHER_REVIEWER && reviewer !== NO_REVIEWER && reviewer].filter(
    (name) => typeof name === "string",
  );

const isUsed = (value: string | string[] | boolean | undefined) =>
  Array.isArray(value) ? value.length > 0 : Boolean(value) && value !== "none";

function ungranted(grants: string[], fields: CommandFields): string | undefined {
  if (grants.length === 0) return COMMAND_FIELDS.filter((field) => isUsed(fields[field])).join(", ");
  if (fields.reviewer === OTHER_REVIEWER && grants.every((name) => name === fields.backend))
    return "a second backend as its reviewer";
  const backend = backendsIn(fields).find((name) => !grants.includes(name));
  return backend && `backend ${backend}`;
}

/** A token alone never runs a command or reads a file: that takes a grant. */
export function mayUse({ grants, name }: Caller, fields: CommandFields): Refusal | undefined {
  const what = grants && ungranted(grants, fields);
  if (!what) return undefined;
  return new Refusal(
    "forbidden",
    `${name} may not use ${what} over HTTP. The operator grants that with agents.${name}.backends in config.yml.`,
  );
}
