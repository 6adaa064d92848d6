// Whose a task on the board is to take.

import { ANYBODY } from "../config/agent-names.ts";
import type { Caller } from "../config/caller.ts";
import { Refusal } from "../refusal.ts";
import { kindOf } from "../task/kinds.ts";
import { backendOf, idOf, isOnBoard, sharedTreeOf, stateOf, termsOf } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { clip } from "../text.ts";

/** The targets that a teammate answers to besides its name. */
export const groupsOf = ({ role }: Caller): string[] => (role ? [role, ANYBODY] : [ANYBODY]);

export const isShutdown = (task: Task): boolean => task.taskyard.message?.kind === "shutdown";

/** Whether it may collide with another task that is claimed in the same moment. */
export const hasSharedScope = (task: Task): boolean =>
  sharedTreeOf(task) !== undefined && Boolean(termsOf(task)?.allow.length);

/** The teammate that work went back to, unless that is the caller. */
export function preferredTeammate(task: Task, caller: Caller): string | undefined {
  const prefer = task.taskyard.pending?.prefer;
  return prefer === caller.name ? undefined : prefer;
}

export function notOnBoard(task: Task, caller: Caller): Refusal | undefined {
  if (isOnBoard(task)) return undefined;
  const [id, state, backend] = [idOf(task), stateOf(task), backendOf(task)];
  const { owner } = task.taskyard;
  if (owner && state === "in-progress") {
    const next = owner === caller.name ? "whoami shows your claims." : "Claim another.";
    return new Refusal("conflict", `Task ${id} is already claimed by ${owner}. ${next}`);
  }
  const cause = backend
    ? `is done by the backend ${backend}`
    : `is ${task.queue_location === "queue" ? clip(state, 64) : `in ${task.queue_location}/`}`;
  return new Refusal(
    "wrong_state",
    `Task ${id} ${cause}. Only an approved task with no backend and no owner can be claimed.`,
  );
}

/** `isPreferredPresent`: the teammate that it went back to is present. */
export function notAddressed(task: Task, caller: Caller, isPreferredPresent: boolean): Refusal | undefined {
  const isReleased = preferredTeammate(task, caller) !== undefined && !isPreferredPresent;
  const target = (isReleased && task.taskyard.input?.target_agent) || task.target_agent;
  // Once it has been claimed the target is a teammate's name, which a role may happen to share.
  const isPersonal = kindOf(task) === "message" || (task.taskyard.pending?.prefer && !isReleased);
  if (target === caller.name || (!isPersonal && groupsOf(caller).includes(target))) return undefined;
  return new Refusal(
    "forbidden",
    `Task ${idOf(task)} is for ${clip(target, 64)}, not for ${caller.name}. Leave out id to get what is yours.`,
  );
}
