// The record that a card of another board becomes.

import { agentNameProblem } from "../config/agent-names.ts";
import type { Caller } from "../config/caller.ts";
import { Refusal } from "../refusal.ts";
import { ownedBy } from "../run/claims.ts";
import { beginRun, endRun } from "../run/runs.ts";
import { SYSTEM } from "../task/actors.ts";
import { applyApproval, type Policy } from "../task/approval.ts";
import { moveTo, noted } from "../task/history.ts";
import { inputSchema } from "../task/input.ts";
import { submitSchema } from "../task/requests.ts";
import { idOf } from "../task/state.ts";
import { type Submission, taskOf } from "../task/submission.ts";
import type { Task } from "../task/task.ts";
import { validate } from "../validate.ts";
import { accept } from "../verdict/verdict.ts";
import type { Card } from "./foreign-board.ts";

export interface Destination {
  /** The board's directory. */
  source: string;
  prefix: string;
  /** Who may claim a task that has no owner. */
  to: string;
  cwd: string;
  repository?: string;
}

const importNote = ({ source }: Destination) => `Imported from ${source}`;

export function submissionOf(card: Card, { prefix, to, cwd }: Destination): Submission | Refusal {
  const addressee = card.status === "pending" ? card.owner : undefined;
  const problem = addressee && agentNameProblem(addressee);
  if (problem) return new Refusal(problem.code, `${card.file}, owner: ${problem.message}`);
  const request = {
    id: prefix + card.id,
    prompt: card.prompt,
    target_agent: addressee ?? to,
    depends_on: card.blockedBy.map((id) => prefix + id),
  };
  const parsed = validate(submitSchema, request, card.file);
  if (parsed instanceof Refusal) return parsed;
  const { id, prompt, start, wait_s, ...input } = parsed;
  return { id, prompt, input: inputSchema.parse({ ...input, cwd }) };
}

/** Undefined if an earlier import made this task, whatever has happened to it or its card since. */
export function importConflict(task: Task, card: Card, destination: Destination): Refusal | undefined {
  const entry = task.history.find(({ action }) => action === "import");
  if (entry && (entry.note === importNote(destination) || task.payload.description === card.prompt))
    return undefined;
  return new Refusal(
    "conflict",
    `Task ${idOf(task)} exists, and did not come from ${card.file}. Nothing was imported; choose another --prefix.`,
  );
}

/** Work that was begun elsewhere is a claim that Taskyard did not see. */
function withPastRun(task: Task, { status, owner }: Card, actor: string, note: string, now: number): Task {
  const worker = owner && !agentNameProblem(owner) ? owner : undefined;
  const approved = moveTo(task, "approved", { actor, note: "It had begun before the import" }, now);
  const step = { actor, note: owner ? `Claimed by ${owner} before the import` : "Begun before the import" };
  const begun = beginRun(worker ? ownedBy(approved, worker) : approved, { kind: "claim", worker }, step, now);
  if (status === "in_progress") {
    const detail = "It was in progress when it was imported. Find out how it ended, then reconcile.";
    return endRun(begun, { outcome: "unknown", reason: "imported", detail }, undefined, now);
  }
  const output = "It was completed before it was imported, and left no result.";
  const completed = endRun(begun, { outcome: "completed", output }, undefined, now);
  return accept(completed, [], { actor, note: `${note} as completed; no evidence was seen` }, now);
}

export function importedTask(
  { card, submission }: { card: Card; submission: Submission },
  destination: Destination,
  caller: Caller,
  policy: Policy,
  now: number,
): Task {
  const note = importNote(destination);
  const made = taskOf(submission, caller, { repository: destination.repository }, now);
  const task = noted(made, { actor: caller.name, note, action: "import" }, now);
  if (card.status === "pending") return applyApproval(task, policy, SYSTEM, now);
  return withPastRun(task, card, caller.name, note, now);
}
