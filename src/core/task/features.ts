// A record names the features that it requires, so that a program which lacks one leaves the task alone.
import { runAwaitingOutcome } from "../gate/machines.ts";
import { FORMAT_WITH_REQUIRES, type NamedFeature } from "./account.ts";
import { termsOf } from "./state.ts";
import { type Task, withAccount } from "./task.ts";

/** Every reader of format 1 obeys these. Any other term is a feature of the same name. */
const FORMAT_1_TERMS = new Set(
  (
    "backend model options target_agent cwd repo runs_on depends_on workflow_mode priority risk_level " +
    "requires_approval timeout_s max_cost_usd max_tokens materials allow forbid artifacts checks retries " +
    "accept isolation base setup"
  ).split(" "),
);

const IS_REQUIRED: Record<NamedFeature, (task: Task) => boolean> = {
  plans: ({ taskyard }) => (taskyard.group ?? taskyard.member) !== undefined,
  landing: ({ taskyard }) => taskyard.worktree !== undefined,
  review: ({ taskyard }) => taskyard.reviews !== undefined || taskyard.busy?.action === "review",
  steering: ({ taskyard: { steers, runs } }) =>
    steers !== undefined || runs.some(({ cause }) => cause === "steer" || cause === "attach"),
  cross_check: (task) => task.taskyard.repository !== undefined && Boolean(termsOf(task)?.checks.length),
};

function featuresOf(task: Task): string[] {
  const terms = Object.entries(termsOf(task) ?? {}).filter(([, value]) => value !== undefined);
  return [
    ...Object.entries(IS_REQUIRED).flatMap(([name, isRequired]) => (isRequired(task) ? [name] : [])),
    ...terms.map(([name]) => name).filter((name) => !FORMAT_1_TERMS.has(name)),
  ];
}

/** The program that began a job may be one that reads only format 1, and must still deliver or stop it. */
function hasJobToDeliver(task: Task): boolean {
  const { busy, runs } = task.taskyard;
  const isOverruled = runs.some((run) => run.runner && run.closed_by && !run.late_outcome);
  return isOverruled || (busy?.supervision ?? runAwaitingOutcome(task)?.supervision) !== undefined;
}

/** The task as it is to be written. `before` is absent for a new one. */
export function withRequirements(before: Task | undefined, task: Task): Task {
  const { requires = [], format } = task.taskyard;
  const all = [...new Set([...requires, ...featuresOf(task)])];
  if (all.length === requires.length) return task;
  if (format !== FORMAT_WITH_REQUIRES && before && hasJobToDeliver(before)) return task;
  return withAccount(task, { format: FORMAT_WITH_REQUIRES, requires: all });
}
