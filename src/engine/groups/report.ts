// Gathers what the report says: of one plan, or of all tasks since some time.

import type { Caller } from "../../core/config/caller.ts";
import { localTime } from "../../core/figures.ts";
import { RANK_UNDER_WAY } from "../../core/index/rows.ts";
import { type CommandWriter, type Report, type ReportedTask, reportText } from "../../core/plan/report.ts";
import type { Placed } from "../../core/plan/standing.ts";
import { runsMs } from "../../core/plan/view.ts";
import { invalid } from "../../core/refusal.ts";
import { idOf, latestRun, verdictOf } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import type { TaskView } from "../../core/task/view.ts";
import { shellLine } from "../../core/text.ts";
import { DAY_MS, iso, parseTime } from "../../core/time.ts";
import type { Context } from "../context.ts";
import { findTask, refreshAll } from "../find.ts";
import { readEvidence, readResult } from "../jobs/run-files.ts";
import { viewFor, viewsOf } from "../replies/views.ts";
import { readableTasks } from "../tasks/related.ts";
import { membersOf, survey } from "./survey.ts";

export interface ReportOptions {
  /** The id of a plan, or of any one task. Default: all tasks. */
  plan?: string;
  /** Leaves out the work that was finished before then. Default: all of a plan, and else a day. */
  since?: number;
  /** For readers elsewhere, as those of a pull request: it names no command. */
  isPublic?: boolean;
  command?: CommandWriter;
}

const lastChangeOf = (task: Task): number => parseTime(task.history.at(-1)?.timestamp) ?? 0;

/** Whatever needs somebody or is under way, and whatever ran or was judged since then. */
async function recentTasks(context: Context, since: number): Promise<Task[]> {
  await refreshAll(context);
  const { rows } = await context.store.list({
    order: "newest",
    limit: Infinity,
  });
  // Work may be accepted and land long after its run, and a row does not say when.
  const wanted = rows.filter(
    ({ rank, state, runs }) =>
      rank <= RANK_UNDER_WAY || state === "accepted" || runs.some(({ ended = Infinity }) => ended >= since),
  );
  return (await readableTasks(context, wanted.reverse())).filter(({ taskyard }) => taskyard.input);
}

async function reported(
  context: Context,
  { task, standing, behind }: Placed,
  view: TaskView,
): Promise<ReportedTask> {
  const run = latestRun(task);
  const isNeedy = standing === "needy" && run?.unfinished;
  // One damaged file must not cost the whole page.
  const unfinished = isNeedy
    ? (await readResult(context, task, run).catch(() => undefined))?.unfinished
    : undefined;
  const isJudged = standing === "done" || (standing === "needy" && view.state === "completed");
  const gathered =
    isJudged && run?.evidence && (await readEvidence(context, task, run.n).catch(() => undefined));
  const evidence = gathered ? gathered.evidence : undefined;
  return { view, standing, behind, evidence, unfinished: unfinished ?? [], verdict: verdictOf(task) };
}

function spending(tasks: Task[], since: number, now: number): Pick<Report, "runs" | "reviews" | "elapsedMs"> {
  const runs = tasks.flatMap((task) => {
    const times = runsMs(task, now);
    return task.taskyard.runs.map(({ usage, started_at, kind }, index) => {
      const start = parseTime(started_at) ?? now;
      return { usage, kind, start, ms: times[index] ?? 0 };
    });
  });
  const counted = runs.filter(({ kind, start, ms }) => kind !== "verify" && start + ms >= since);
  const first = counted.reduce((least, { start }) => Math.min(least, start), now);
  const last = counted.reduce((most, { start, ms }) => Math.max(most, start + ms), first);
  const reviews = tasks
    .flatMap(({ taskyard }) => taskyard.reviews ?? [])
    .filter(({ at }) => (parseTime(at) ?? now) >= since);
  return {
    reviews: reviews.map(({ usage }) => usage),
    runs: counted.map(({ usage, ms }) => ({ usage, ms })),
    elapsedMs: last - first,
  };
}

export async function gatherReport(
  context: Context,
  caller: Caller,
  options: ReportOptions,
): Promise<Report> {
  const now = await context.store.now();
  const subject = options.plan === undefined ? undefined : await findTask(context, options.plan);
  if (subject && !subject.taskyard.input)
    throw invalid(`${idOf(subject)} is a queue task, which has no report. Show it.`);
  const { since = subject ? 0 : now - DAY_MS } = options;
  const tasks = !subject
    ? await recentTasks(context, since)
    : subject.taskyard.group
      ? (await membersOf(context, subject)).tasks
      : [subject];
  const placed = await survey(context, tasks);
  const decided = new Set(tasks.filter(({ taskyard }) => taskyard.group?.winner).map(idOf));
  const shown = placed.filter(({ task, standing }) => {
    const isLoser = standing === "discarded" && decided.has(task.taskyard.member?.attempt_of ?? "");
    const isOld = (standing === "done" || standing === "discarded") && lastChangeOf(task) < since;
    // A plan is listed where its branch waits for somebody. All else about it is said by its tasks.
    const isSpokenFor = task.taskyard.group && !(task.taskyard.worktree && standing === "needy");
    return !isLoser && !isOld && !isSpokenFor;
  });
  const views = await viewsOf(
    context,
    caller,
    shown.map(({ task }) => task),
  );
  const entries = [];
  for (const [index, one] of shown.entries())
    entries.push(await reported(context, one, views[index] as TaskView));
  return {
    subject: subject && (await viewFor(context, caller, subject)),
    since: localTime(iso(since)),
    tasks: entries,
    ...spending(tasks, since, now),
  };
}

const asTyped: CommandWriter = (...words) => shellLine(["taskyard", ...words]);

export async function reportOn(context: Context, caller: Caller, options: ReportOptions) {
  const report = await gatherReport(context, caller, options);
  return {
    task: report.subject,
    text: reportText(report, options.isPublic ? undefined : (options.command ?? asTyped)),
  };
}
