// Every answer ends with what can be typed next. Use cases speak of tools; this speaks of commands.
import type { Failure } from "../../controller/reply.ts";
import type { Action } from "../../core/actions.ts";
import type { Code } from "../../core/refusal.ts";
import type { TaskView } from "../../core/view.ts";
import { harmless, lines, oneLine, paint } from "../terminal.ts";
import { commandLine } from "./command-line.ts";

type Words = (string | number)[];

const control = (task: TaskView, action: Action, ...more: Words): Words => [
  action,
  task.id,
  ...more,
  "--expected-run",
  task.run,
];

/** It will go on without anybody. */
export const isUnderWay = ({ state, busy, next }: TaskView): boolean =>
  busy !== undefined || state === "in-progress" || (state === "approved" && !next.includes("start"));

function stepsFor(task: TaskView): Words[] {
  const { id, state, evidence, unfinished, next } = task;
  const offer = (action: Action, ...more: Words) =>
    next.includes(action) ? [control(task, action, ...more)] : [];
  if (task.cancel_requested || task.busy) return [["wait", id]];
  if (state === "pending-approval" || state === "submitted") return [["approve", id]];
  if (state === "unknown") return offer("reconcile");
  if (state === "in-progress") return [["logs", id, "--follow"], ...offer("cancel")];
  if (state === "approved") return isUnderWay(task) ? [["wait", id], ...offer("cancel")] : offer("start");
  if (state === "accepted" || state === "discarded") return offer("merge");
  const hasFailedEvidence = evidence?.passed === false && !unfinished;
  const prompt = hasFailedEvidence ? [] : [unfinished ? "your answer" : "what to do next"];
  return [...offer("accept"), ...offer("continue", ...prompt), ...offer("discard")];
}

export function suggest(...steps: Words[]): string {
  const label = (index: number) => (index === 0 ? "Next:" : "  or:");
  return steps.map((words, n) => paint("dim", `${label(n)} ${oneLine(commandLine(...words))}`)).join("\n");
}

export const nextSteps = (task: TaskView): string => suggest(...stepsFor(task));

function stepsAfter({ code, task }: Failure, command: string): Words[] {
  if (!task) return code === "unknown_backend" ? [["backends"]] : code === "not_found" ? [["list"]] : [];
  const override = command === "accept" ? [control(task, "accept", "--override", "--note", "why")] : [];
  const rework = [control(task, "continue", ...(command === "merge" ? ["what to mend"] : []))];
  const steps: Partial<Record<Code, Words[]>> = {
    stale_run: [["show", task.id]],
    conflict: [["show", task.id]],
    wrong_state: stepsFor(task),
    still_running: [control(task, "cancel")],
    unknown_backend: [["backends"]],
    evidence_failed: [...rework, ...override],
    merge_conflict: [control(task, "continue", "Resolve the conflicts")],
    artifacts_changed:
      command === "accept" ? [control(task, "verify"), ...override] : [control(task, "start", "--override")],
  };
  return (command === "continue" && code === "artifacts_changed" ? undefined : steps[code]) ?? [];
}

/** `command` names the one that was refused. */
export const failureText = (failure: Failure, command: string): string =>
  lines(
    `${paint("red", failure.code)}: ${harmless(failure.error.replace(/^agent_\w+: /, ""))}`,
    suggest(...stepsAfter(failure, command)),
  );
