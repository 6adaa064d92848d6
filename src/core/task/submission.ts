// What makes a submission valid, the same as an earlier one, and a record.

import { isDeepStrictEqual } from "node:util";
import type { Caller } from "../config/caller.ts";
import { uuidOf } from "../ids.ts";
import { DELEGATION_DEPTH_MAX } from "../limits.ts";
import { UUID } from "../names.ts";
import type { Project } from "../project/sources.ts";
import { invalid, Refusal } from "../refusal.ts";
import { targetOfBackend } from "../run/runs.ts";
import { clip, summaryOf } from "../text.ts";
import { globProblem } from "../verdict/scope.ts";
import { type Account, FORMAT } from "./account.ts";
import { type Input, inputFields } from "./input.ts";
import { repositoryOf } from "./repository.ts";
import { idOf } from "./state.ts";
import { newTask, type Task } from "./task.ts";

export interface Submission {
  id: string;
  prompt: string;
  input: Input;
  project?: Project;
}

/** Terms that contradict each other or their directory. It holds at submit and after each revision. */
export function termsProblem(terms: Input, repository: string | undefined): Refusal | undefined {
  const globs = [...terms.allow, ...terms.forbid];
  const malformed = globs.find(globProblem);
  if (malformed)
    return invalid(
      `The glob ${JSON.stringify(clip(malformed, 200))} is malformed: ${globProblem(malformed)}.`,
    );
  if (terms.accept === "checks" && terms.checks.length === 0 && !terms.hidden_checks?.length) {
    return invalid("accept: checks needs at least one command in checks. Add one, or accept by hand.");
  }
  if (terms.fail_first && (terms.checks.length === 0 || !repository)) {
    return invalid(
      "fail_first runs the checks on the old code, so it needs a check and a git repository. Add them, or leave it out.",
    );
  }
  if (terms.isolation === "none" && (terms.base || terms.setup.length > 0)) {
    return invalid("base and setup describe a worktree. Add isolation: worktree, or leave them out.");
  }
  if (repository || (globs.length === 0 && terms.isolation === "none")) return undefined;
  const what =
    globs.length > 0 ? "allow and forbid need git to tell what changed" : "isolation: worktree needs git";
  return invalid(
    `${what}, and ${terms.cwd} is not in a git repository. Run git init there, or leave that out.`,
  );
}

/** The branch that its dependencies in that repository start from. It refuses by throwing. */
export function inheritedBase(dependencies: Task[], repository: string): string | undefined {
  const related = dependencies.filter(({ taskyard }) => taskyard.repository === repository);
  const bases = [
    ...new Set(related.flatMap(({ taskyard }) => taskyard.worktree?.base ?? taskyard.input?.base ?? [])),
  ];
  if (bases.length < 2) return bases[0];
  throw invalid(`Its dependencies start from different branches (${bases.join(", ")}). Name one as base.`);
}

export function delegationProblem(caller: Caller): Refusal | undefined {
  if ((caller.depth ?? 0) < DELEGATION_DEPTH_MAX) return undefined;
  return new Refusal(
    "limit_exceeded",
    `Delegation is limited to ${DELEGATION_DEPTH_MAX} levels, and this worker is at the last. Do the work here.`,
  );
}

/** Undefined if the submission repeats the task. */
export function conflictWith(task: Task, { prompt, input }: Submission): Refusal | undefined {
  const comparable = (given: Partial<Input> = {}, text = ""): Record<string, unknown> =>
    JSON.parse(JSON.stringify({ ...given, prompt: text, depends_on: given.depends_on?.map(uuidOf).sort() }));
  const before = comparable(task.taskyard.input, task.payload.description);
  const now = comparable(input, prompt);
  const fields = ["prompt", ...Object.keys(inputFields)].filter(
    (key) => !isDeepStrictEqual(before[key], now[key]),
  );
  if (fields.length === 0) return undefined;
  const repository = repositoryOf(task);
  if (repository && (fields.includes("cwd") || fields.includes("repo")))
    return new Refusal(
      "conflict",
      `Task ${idOf(task)} exists in ${repository}, with another ${fields.join(", ")}. ` +
        "All repositories share one set of ids: choose a new one.",
    );
  return new Refusal(
    "conflict",
    `Task ${idOf(task)} exists with another ${fields.join(", ")}. Choose a new id, or continue that task.`,
  );
}

export const twinIsUnknown = (twin: Task): Refusal =>
  new Refusal(
    "conflict",
    `Task ${idOf(twin)} was given the same work and its outcome is unknown. Reconcile it first, so that nothing runs twice.`,
  );

type Place = Pick<Account, "repository" | "worktree">;

export function taskOf(
  { id, prompt, input, project }: Submission,
  caller: Caller,
  place: Place,
  now: number,
): Task {
  const { backend, target_agent = "", risk_level, requires_approval, workflow_mode, priority } = input;
  return newTask(
    {
      id: uuidOf(id),
      source_agent: caller.name,
      target_agent: backend ? targetOfBackend(backend) : target_agent,
      task_type: "build",
      risk_level,
      requires_approval,
      workflow_mode,
      summary: summaryOf(prompt),
      payload: { description: prompt, context_refs: [], priority },
      taskyard: {
        format: FORMAT,
        name: UUID.test(id) ? undefined : id,
        input,
        project,
        depth: caller.depth,
        ...place,
        runs: [],
      },
    },
    now,
  );
}
