// The morning's page, in Markdown: what needs you and why, what landed and on what evidence, then time and cost.

import { count, dollars, duration, plural, usageText } from "../figures.ts";
import { totalUsage } from "../run/usage.ts";
import type { Usage } from "../task/account.ts";
import { SYSTEM } from "../task/actors.ts";
import { stepsFor, type Words } from "../task/steps.ts";
import type { TaskView } from "../task/view.ts";
import { bullets, clip, few } from "../text.ts";
import { doubtLine, standingDoubts } from "../verdict/doubts.ts";
import { type Evidence, NO_WORK, showsWork } from "../verdict/evidence.ts";
import type { Standing } from "./standing.ts";
import { landingTally } from "./view.ts";

export interface ReportedTask {
  view: TaskView;
  standing: Standing;
  /** The tasks that it cannot start without, and that need somebody or will never be accepted. */
  behind: string[];
  evidence?: Evidence;
  unfinished: string[];
  /** Who accepted it, and whether over failed evidence. */
  verdict?: { by: string; override?: boolean };
}

export interface Report {
  /** The plan or task that it is about. Absent in a report on all tasks. */
  subject?: TaskView;
  since?: string;
  tasks: ReportedTask[];
  /** Of every run that counts. */
  runs: { usage?: Usage; ms: number }[];
  reviews: (Usage | undefined)[];
  /** From the first run's start to the last one's end. */
  elapsedMs?: number;
}

/** Writes a command as it can be pasted. Absent for readers who cannot act, such as those of a pull request. */
export type CommandWriter = (...words: Words) => string;

/** A worker's words stay words: no link, tag, mention or reference to an issue comes of them. */
const plain = (text: string, chars = 400): string =>
  clip(text.replace(/\s+/g, " ").trim(), chars)
    .replace(/[\\`*[\]<>|~&]|\b_|_\b/g, "\\$&")
    .replace(/(?<!\w)[@#](?=\w)/g, "$&\u200b");

function code(text: string): string {
  const line = text.replace(/\s+/g, " ");
  const fence = "`".repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

type Maybe = string | false | 0 | undefined;
const present = (items: Maybe[]): string[] => items.flatMap((item) => item || []);
const section = (title: string, items: string[]) => items.length > 0 && `## ${title}\n\n${bullets(items)}`;
const ids = (names: string[], write = code) => few(names.map(write), 20).join(", ");
const item = (head: string, details: Maybe[]) => [head, ...present(details)].join("\n  - ");
const title = ({ id, summary }: TaskView) => `**${plain(id)}**: ${plain(summary)}`;

function reviewText({ review, run }: TaskView): Maybe {
  if (review?.run !== run) return undefined;
  const { backend, verdict, findings, detail } = review;
  const facts = present([
    verdict === "none" ? "no verdict" : verdict,
    findings > 0 && plural(findings, "finding"),
  ]);
  return `Review by ${plain(backend)}: ${facts.join(", ")}. ${plain(detail ?? "")}`.trim();
}

/** What a reader should weigh beside its checks. */
const reservations = ({ view }: ReportedTask): Maybe[] => [
  ...(view.evidence?.doubts ?? []).map((doubt) => `Doubt: ${plain(doubtLine(doubt))}`),
  reviewText(view),
];

const commandsFor = (view: TaskView, command?: CommandWriter) =>
  command &&
  stepsFor(view)
    .filter(([word]) => word !== "list")
    .map((words) => code(command(...words)))
    .join(" or ");

/** How words of others, and names, are written into a sentence. */
interface Writing {
  plain(text: string): string;
  code(text: string): string;
}
const MARKDOWN: Writing = { plain, code };

export function causeOf(
  { view, standing, behind, unfinished, evidence: gathered }: ReportedTask,
  { plain, code } = MARKDOWN,
): string {
  const { state, run, reason, detail, evidence, blocked_by } = view;
  if (behind.length > 0) return `It is ${standing} behind ${ids(behind, code)}.`;
  if (view.counts && state !== "cancelled")
    return `Its branch is ready for ${code(view.base ?? "")}. ${plain(detail ?? "")}`;
  if (view.question) return `It asks: ${plain(view.question.text)}`;
  if (state === "pending-approval") return "It waits for your approval.";
  if (state === "unknown") return `Nobody knows how run ${run} ended. ${plain(detail ?? "")}`;
  if (state === "failed")
    return `Run ${run} failed${reason ? ` (${plain(reason)})` : ""}. ${plain(detail ?? "")}`;
  if (state === "cancelled") return "It was cancelled.";
  if (state === "accepted") return `It is accepted, and has not landed. ${plain(detail ?? "")}`;
  if (state !== "completed")
    return blocked_by.length > 0
      ? `It waits for: ${plain(blocked_by.join("; "))}`
      : `It is ${plain(state)}, and nobody has started it.`;
  if (unfinished.length > 0) return "The worker left something unfinished.";
  if (evidence?.passed === false) return "Its evidence failed.";
  if (view.review?.run === run && view.review.verdict === "changes") return "Its reviewer asks for changes.";
  if (standingDoubts(evidence).length > 0) return "Its evidence is in doubt.";
  return gathered && !showsWork(gathered) ? NO_WORK : "It waits for your verdict.";
}

function needText(task: ReportedTask, dependents: ReportedTask[], command?: CommandWriter): string {
  const { view, unfinished } = task;
  const waiting = (standing: Standing) =>
    dependents.filter((other) => other.standing === standing).map((other) => other.view.id);
  const [stranded, held] = [waiting("stranded"), waiting("held")];
  const problems = view.state === "completed" ? (view.evidence?.problems ?? []) : [];
  // These quote the worker's commands and advise on config.yml, which is nothing for a pull request.
  const refusals = (command && task.evidence?.remarks?.filter(({ kind }) => kind === "denied")) ?? [];
  return item(title(view), [
    causeOf(task).trim(),
    ...few(unfinished, 5).map((text) => `Unfinished: ${plain(text)}`),
    ...problems.map((text) => `Problem: ${plain(text)}`),
    ...refusals.map(({ text }) => plain(text, 600)),
    ...reservations(task),
    stranded.length > 0 && `It strands ${ids(stranded)}.`,
    held.length > 0 && `It holds up ${ids(held)}.`,
    commandsFor(view, command),
  ]);
}

function landedText(task: ReportedTask): string {
  const { view, evidence, verdict } = task;
  const hasPassed = ({ status }: { status: string }) => status === "passed";
  const shown = (evidence?.checks ?? []).filter(hasPassed).map(({ command }) => code(clip(command, 100)));
  const hidden = (evidence?.hidden_checks ?? []).filter(hasPassed).length;
  const passed = present([...few(shown, 5), hidden > 0 && plural(hidden, "hidden check")]);
  const facts = present([
    view.merged && view.commit && code(view.commit.slice(0, 12)),
    evidence?.changed && plural(evidence.changed.length, "file"),
    plain(view.owner ?? view.backend ?? ""),
    view.run > 1 && plural(view.run, "run"),
    verdict && `accepted by ${verdict.by === SYSTEM ? "its checks" : plain(verdict.by)}`,
  ]);
  return item(title(view), [
    facts.join(", "),
    passed.length > 0 ? `Passed: ${passed.join(", ")}` : "No check passed on it.",
    verdict?.override && "It was accepted with an override.",
    ...(evidence?.problems ?? []).slice(0, 5).map((text) => `Problem: ${plain(text)}`),
    ...reservations(task),
  ]);
}

export function costsOf({ runs, reviews, elapsedMs }: Report): string[] {
  if (runs.length === 0) return ["Nothing has run."];
  const usage = totalUsage([...runs.map((run) => run.usage), ...reviews]);
  const silent = runs.filter((run) => run.usage?.cost_usd === undefined).length;
  const worked = duration(runs.reduce((sum, { ms }) => sum + ms, 0));
  return present([
    `${plural(runs.length, "run")}, ${worked} in all${elapsedMs === undefined ? "" : `, within ${duration(elapsedMs)}`}`,
    reviews.length > 0 && `${plural(reviews.length, "review")}, counted in the figures below`,
    usageText({ ...usage, cost_usd: undefined }),
    usage.cost_usd === undefined
      ? "No run reported its cost."
      : `${dollars(usage.cost_usd)}${silent > 0 ? `, without ${plural(silent, "run")} that reported no cost` : ""}`,
  ]);
}

function opening({ subject: plan, since }: Report): string {
  if (!plan) return `# Taskyard since ${since}`;
  const { merged, wanted, discarded } = landingTally(plan.counts);
  const facts = present([
    `${count(merged)} of ${plural(wanted, "task")} landed${plan.branch ? ` on ${code(plan.branch)}` : ""}.`,
    discarded > 0 && `${count(discarded)} more ${discarded === 1 ? "was" : "were"} discarded.`,
    plan.merged && `The branch is merged into ${code(plan.base ?? "")}.`,
  ]);
  return `# ${plain(plan.id)}: ${plain(plan.summary)}${plan.group === "plan" ? `\n\n${facts.join(" ")}` : ""}`;
}

/** A plan needs somebody too: to start it, to raise its budget, or to judge and merge its branch. */
function planNeed(plan: TaskView, held: ReportedTask[], command?: CommandWriter): string[] {
  const isToMerge = plan.next.includes("accept") || plan.next.includes("merge");
  if (held.length === 0 && !(isToMerge && command && plan.branch)) return [];
  const cause =
    held.length > 0 ? plain(plan.blocked_by.join("; ")) : `Its branch is ready for ${code(plan.base ?? "")}`;
  return [
    item(`**${plain(plan.id)}**, the plan`, [
      `${cause}.`,
      plan.detail && plain(plan.detail),
      held.length > 0 && `It holds up ${ids(held.map(({ view }) => view.id))}.`,
      commandsFor(plan, command),
    ]),
  ];
}

/** Each cause once, with the tasks that it holds up. A task whose cause is not listed speaks for itself. */
function needs({ subject, tasks }: Report, command?: CommandWriter): string[] {
  const plan = subject?.counts && subject;
  const needy = tasks.filter(({ standing }) => standing === "needy");
  const namesOf = ({ view }: ReportedTask) => [view.id, view.attempt_of];
  const listed = new Set(needy.flatMap(namesOf));
  const stuck = tasks.filter(({ standing }) => standing === "held" || standing === "stranded");
  const isHeldByPlan = ({ standing, behind }: ReportedTask) =>
    standing === "held" && behind.length === 0 && Boolean(plan?.blocked_by.length);
  const alone = stuck.filter((task) => !isHeldByPlan(task) && !task.behind.some((id) => listed.has(id)));
  const dependentsOf = (task: ReportedTask) =>
    stuck.filter(({ behind }) => behind.some((id) => namesOf(task).includes(id)));
  return [
    ...(plan ? planNeed(plan, stuck.filter(isHeldByPlan), command) : []),
    ...needy.map((task) => needText(task, dependentsOf(task), command)),
    ...alone.map((task) => needText(task, [], command)),
  ];
}

export function reportText(report: Report, command?: CommandWriter): string {
  const those = (...standings: Standing[]) =>
    report.tasks.filter(({ standing }) => standings.includes(standing));
  const underWay = those("working", "waiting", "queued").map(
    ({ view, standing }) =>
      `${title(view)} (${standing === "working" ? (view.busy ?? `run ${view.run}`) : "waiting"})`,
  );
  // As the body of one task's pull request.
  const isProposed = !report.subject?.counts && report.subject?.merged === false;
  const parts = present([
    opening(report),
    section("Needs you", needs(report, command)) || (command && "Nothing needs you."),
    section("Under way", underWay),
    section(isProposed ? "Accepted" : "Landed", those("done").map(landedText)),
    section(
      "Discarded",
      those("discarded").map(({ view }) => title(view)),
    ),
    section("Time and cost", costsOf(report)),
  ]);
  return `${parts.join("\n\n")}\n`;
}
