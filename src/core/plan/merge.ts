// The merge of a plan's branch into its base: what it must pass, and who resolves a conflict.

import type { Caller } from "../config/caller.ts";
import { branchNameOf } from "../ids.ts";
import { LIST_ITEMS_MAX } from "../limits.ts";
import { relative } from "../paths.ts";
import { isUnderProjectFile } from "../project/kept.ts";
import { askForFirstRun } from "../run/runs.ts";
import { SYSTEM } from "../task/actors.ts";
import { moveTo } from "../task/history.ts";
import type { Input } from "../task/input.ts";
import { idOf, termsOf } from "../task/state.ts";
import { taskOf } from "../task/submission.ts";
import { type Task, withAccount } from "../task/task.ts";
import { bullets, shellQuoted } from "../text.ts";
import { planBranchOf } from "./group.ts";

const onBranch = (members: Task[]): Task[] =>
  members.filter(({ taskyard }) => taskyard.worktree?.merged && !taskyard.member?.resolves);

/** All that the tasks on its branch had to pass, as commands for the plan's own directory. */
function combinedTerms(plan: Task, members: Task[]): Input | undefined {
  const all = onBranch(members).flatMap((task) => termsOf(task) ?? []);
  const [own, last] = [termsOf(plan), all.at(-1)];
  if (!own || !last) return own;
  const union = (pick: (terms: Input) => string[] | undefined) => [
    ...new Set(all.flatMap((terms) => pick(terms) ?? [])),
  ];
  function commands(key: "setup" | "checks" | "hidden_checks"): string[] {
    return union(({ cwd, [key]: list }) => {
      const way = relative(own?.cwd ?? cwd, cwd);
      return list?.map((command) => (way ? `cd ${shellQuoted(`./${way}`)} || exit\n${command}` : command));
    });
  }
  const optional = (list: string[]) => (list.length > 0 ? list : undefined);
  return {
    ...last,
    cwd: own.cwd,
    timeout_s: Math.max(...all.map(({ timeout_s }) => timeout_s)),
    setup: commands("setup"),
    checks: commands("checks"),
    hidden_checks: optional(commands("hidden_checks")),
    copy: optional(union(({ copy }) => copy)),
    setup_inputs: all.every(({ setup_inputs }) => setup_inputs)
      ? union(({ setup_inputs }) => setup_inputs)
      : undefined,
    sandbox: all.some(({ sandbox }) => sandbox) || undefined,
  };
}

/** The plan as its merge or its push goes by it. Never write this. */
export const withCombinedTerms = (plan: Task, members: Task[]): Task =>
  withAccount(plan, {
    input: combinedTerms(plan, members),
    revised: undefined,
    project: onBranch(members).findLast(isUnderProjectFile)?.taskyard.project,
  });

/**
 * It works on the base with the plan's commits on top, as any dependent of unmerged work does. It is done by whoever
 * did the plan's last task, and never lands by itself: the next merge of the plan takes it along.
 */
export function resolverOf(plan: Task, members: Task[], id: string, now: number): Task | undefined {
  const { worktree, repository, group, last_chore } = plan.taskyard;
  const model = onBranch(members).at(-1);
  const terms = combinedTerms(plan, members);
  if (!worktree || !model || !terms) return undefined;
  const prompt =
    `Resolve the conflicts between plan ${idOf(plan)} and ${worktree.base}\n\n` +
    `Your directory has ${worktree.base} with the plan's work on top. Keep what each side meant to do, and change ` +
    `nothing else. The first conflicts were in:\n${bullets(last_chore?.conflicts ?? [])}`;
  const capped = (list: string[]) => list.slice(0, LIST_ITEMS_MAX);
  const checks = capped(terms.checks);
  const input: Input = {
    ...terms,
    ...{ depends_on: [idOf(plan)], base: worktree.base, workflow_mode: "auto", land: undefined },
    ...{
      allow: [],
      artifacts: [],
      materials: [],
      fail_first: undefined,
      waive: undefined,
      requires_approval: false,
    },
    ...{
      checks,
      setup: capped(terms.setup),
      hidden_checks: terms.hidden_checks && capped(terms.hidden_checks),
    },
  };
  const submitter: Caller = { name: plan.source_agent, kind: "lead", depth: plan.taskyard.depth };
  const place = { repository, worktree: { path: "", branch: branchNameOf(id), base: worktree.base } };
  const draft = taskOf({ id, prompt, input, project: model.taskyard.project }, submitter, place, now);
  const member = {
    plan: idOf(plan),
    place: (group?.size ?? 0) + 1,
    plan_branch: planBranchOf(plan),
    resolves: true,
  };
  const step = { actor: SYSTEM, note: `The merge of ${idOf(plan)} met a conflict` };
  const approved = moveTo(withAccount(draft, { member }), "approved", step, now);
  return input.backend ? askForFirstRun(approved, SYSTEM, now) : approved;
}

export function mergeAdvice(plan: Task): string {
  const { group, last_chore } = plan.taskyard;
  return group?.resolver && group.resolver.chore === last_chore?.n
    ? `Task ${group.resolver.id} has been added to resolve that. Once it is accepted, merge the plan again.`
    : `Submit a task with isolation: worktree and depends_on: [${idOf(plan)}] to mend that. Merging it lands the plan too.`;
}
