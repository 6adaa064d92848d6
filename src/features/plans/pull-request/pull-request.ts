// `taskyard pr`. It runs in the operator's own environment, with their keys and logins, and never by itself.

import { type Caller, operatorOnly } from "../../../core/config/caller.ts";
import { isPlan } from "../../../core/plan/group.ts";
import { pullRequestProblem } from "../../../core/plan/pull-request.ts";
import { reportText } from "../../../core/plan/report.ts";
import { isUnderProjectFile } from "../../../core/project/kept.ts";
import { Refusal, refuse } from "../../../core/refusal.ts";
import { noted } from "../../../core/task/history.ts";
import { idOf, runNumber, termsOf } from "../../../core/task/state.ts";
import type { Task } from "../../../core/task/task.ts";
import { clip } from "../../../core/text.ts";
import type { Context } from "../../../engine/context.ts";
import { findTask } from "../../../engine/find.ts";
import { asMerged } from "../../../engine/groups/merge.ts";
import { gatherReport } from "../../../engine/groups/report.ts";
import { inForeground } from "../../../engine/jobs/foreground.ts";
import { readEvidence } from "../../../engine/jobs/run-files.ts";
import { candidateOf } from "../../../engine/landing/candidates.ts";
import { changeTask } from "../../../engine/tasks/change.ts";
import { isDirectory } from "../../../platform/paths.ts";
import { GhFailure, openOrUpdate } from "./gh.ts";

/** GitHub's limits are 256 and 65,536 characters. */
const TITLE_CHARS_MAX = 200;
const BODY_CHARS_MAX = 60_000;

/** A task that has not landed needs somebody, by the report's rule. To a pull request's reader it is done. */
async function bodyFor(context: Context, caller: Caller, task: Task): Promise<string> {
  const report = await gatherReport(context, caller, { plan: task.id, isPublic: true });
  if (isPlan(task)) return clip(reportText(report), BODY_CHARS_MAX);
  const { evidence } = (await readEvidence(context, task, runNumber(task))) ?? {};
  const tasks = report.tasks.map((entry) => ({ ...entry, standing: "done" as const, evidence }));
  return clip(reportText({ ...report, tasks }), BODY_CHARS_MAX);
}

/** The owner in `git@host:owner/name.git` or `https://host/owner/name`. */
const ownerIn = (url: string) => /^(?:\w+:\/\/[^/]+\/|[^/]+:)([\w-]+)\/[^/]+\/?$/.exec(url)?.[1];

export async function pullRequest(
  context: Context,
  caller: Caller,
  id: string,
  { remote, draft }: { remote?: string; draft?: boolean } = {},
) {
  refuse(operatorOnly(caller, "push or open a pull request"));
  const named = await findTask(context, id);
  const winner = named.taskyard.group?.winner;
  const task = winner && !named.taskyard.member?.plan ? await findTask(context, winner.id) : named;
  refuse(pullRequestProblem(task));
  const { input, repository = "" } = task.taskyard;
  if (!input?.repo && !isDirectory(repository))
    throw new Refusal("blocked", `${repository} is not on this machine. Run this where it is.`);

  const candidate = await candidateOf(context, task);
  const { place } = candidate.work;
  const body = await bodyFor(context, caller, task);
  const merged = await asMerged(context, task);
  const setting = { place, timeout_s: termsOf(merged)?.timeout_s ?? 0, isAsInCi: isUnderProjectFile(merged) };
  const published = await inForeground(context, "publish", { candidate, remote }, setting);
  const { branch, commit, pushed, notices } = published;
  const { base } = place.worktree;
  const note = (text: string) =>
    changeTask(context, task.id, (current, now) =>
      noted(current, { actor: caller.name, action: "pr", note: text }, now),
    );
  if (pushed) await note(`Pushed ${commit.slice(0, 12)} to ${branch} on ${published.remote}`);

  const title = clip(isPlan(task) ? task.summary : published.subject, TITLE_CHARS_MAX);
  const facts = { remote: published.remote, branch, base, commit, pushed, title, body, notices };
  const owner = published.hasOtherRemotes ? ownerIn(published.url) : undefined;
  try {
    const opened = await openOrUpdate({
      cwd: place.repository,
      base,
      branch,
      owner,
      title,
      body,
      isDraft: draft,
    });
    if (opened.created) await note(`Opened ${opened.url}`);
    return { ...facts, ...opened };
  } catch (error) {
    if (!(error instanceof GhFailure)) throw error;
    if (error.isMissing) return { ...facts, url: undefined, created: false };
    throw new Refusal(
      "blocked",
      `${branch} is on ${published.remote}, but gh failed: ${error.message}\n` +
        `Mend that and run this again, or open the pull request by hand with \`taskyard report ${idOf(task)}\`.`,
    );
  }
}
