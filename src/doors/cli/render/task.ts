import { dollars, duration, localTime, plural, usageText } from "../../../core/figures.ts";
import type { TaskView } from "../../../core/task/view.ts";
import { clip } from "../../../core/text.ts";
import { parseTime } from "../../../core/time.ts";
import { standingDoubts } from "../../../core/verdict/doubts.ts";
import type { detailsOf } from "../../../features/control/queries/details.ts";
import {
  columns,
  fieldsText,
  harmless,
  indent,
  lines,
  oneLine,
  paint,
  paragraphs,
  type Style,
  section,
} from "../terminal.ts";
import { countsText } from "./group.ts";
import { originsText } from "./origins.ts";

type Details = ReturnType<typeof detailsOf>;

const REVIEW_WORDS = {
  approve: "reviewer approves",
  changes: "reviewer asks for changes",
  none: "review gave no verdict",
};

const HISTORY_SHOWN_MAX = 10;
const QUIET_SHOWN_MS = 1000;
const PROMPT_CHARS_MAX = 2000;

const COLOURS = new Map<string, Style>([
  ["in-progress", "cyan"],
  ["completed", "yellow"],
  ["pending-approval", "yellow"],
  ["accepted", "green"],
  ["failed", "red"],
  ["unknown", "magenta"],
  ["cancelled", "dim"],
  ["discarded", "dim"],
]);

export function stateText(state = ""): string {
  const colour = COLOURS.get(state);
  return colour ? paint(colour, state) : oneLine(state);
}

/** What a reader must know beyond the state, in a few words each. */
export function remarksOn(task: Partial<TaskView>): string[] {
  const { unfinished, evidence, reason, cancel_requested, busy, merged } = task;
  const quietMs = Date.now() - (parseTime(task.last_active) ?? Infinity);
  const doubts = standingDoubts(evidence).map(({ kind }) => kind);
  const review = task.review?.run === task.run && !busy ? task.review : undefined;
  return [
    unfinished && paint("yellow", `${unfinished} unfinished`),
    doubts.length > 0 && paint("yellow", `doubt: ${doubts.join(" ")}`),
    evidence?.passed === false && paint("red", "evidence failed"),
    reason && paint("red", oneLine(reason)),
    task.question && paint("yellow", "has a question"),
    task.steering && `${plural(task.steering, "steer")} undelivered`,
    quietMs >= QUIET_SHOWN_MS && !task.question && `quiet ${duration(quietMs)}`,
    ...countsText(task),
    review && paint(review.verdict === "approve" ? "green" : "yellow", REVIEW_WORDS[review.verdict]),
    cancel_requested && "stopping",
    busy && `${busy} going on`,
    merged && "merged",
  ].filter((remark) => typeof remark === "string");
}

export const workerOf = ({ owner, backend, target_agent }: Partial<TaskView>): string =>
  oneLine(owner ?? backend ?? target_agent ?? "");

/** One line on where the task stands, and more where something keeps it there. */
export function headline(task: TaskView): string {
  const { id, state, run, detail, retry_at, blocked_by } = task;
  const facts = [stateText(state), run > 0 && `run ${run}`, ...remarksOn(task)].filter(Boolean);
  return lines(
    `${paint("bold", oneLine(id))}: ${facts.join(", ")}`,
    detail && indent(oneLine(detail)),
    task.question && indent(harmless(`Question ${task.question.id}: ${task.question.text}`)),
    task.review?.run === run && task.review.detail && indent(oneLine(task.review.detail)),
    retry_at && indent(`It can go on at ${localTime(retry_at)}.`),
    blocked_by.length > 0 && indent(`Waits for: ${oneLine(blocked_by.join(", "))}`),
  );
}

function termsText(task: TaskView, { input, revised, usage }: Details): string {
  const terms = { ...input, ...revised };
  const budget = [
    terms.max_cost_usd && dollars(terms.max_cost_usd),
    terms.max_tokens && plural(terms.max_tokens, "token"),
  ];
  return fieldsText({
    Worker: [workerOf(task), task.model].filter(Boolean).join(", "),
    Plan: task.plan,
    Runner: task.runner,
    Repository: task.repository,
    Directory: task.cwd,
    "Artifacts kept in": task.kept_artifacts,
    Branch: task.branch && `${task.branch}, from ${task.base}`,
    "Depends on": terms.depends_on?.join(", "),
    Materials: terms.materials?.join(", "),
    Artifacts: terms.artifacts?.join(", "),
    Checks: terms.checks?.join("; "),
    "Hidden checks": terms.hidden_checks?.join("; "),
    Allow: terms.allow?.join(", "),
    Forbid: terms.forbid?.join(", "),
    Budget: budget.filter(Boolean).join(", "),
    Used: usageText(usage),
    Session: task.session_id,
    UUID: task.uuid,
  });
}

function runRow(run: Details["runs"][number]): string[] {
  const [start = 0, end] = [parseTime(run.started_at), parseTime(run.ended_at)];
  return [
    String(run.n),
    localTime(run.started_at),
    run.cause,
    oneLine(run.worker ?? run.backend ?? ""),
    stateText(run.outcome ?? "in-progress"),
    duration((end ?? Date.now()) - start),
    [...remarksOn(run), usageText(run.usage)].filter(Boolean).join(", "),
  ];
}

function historyLines(history: Details["history"]): string[] {
  const rows = history
    .slice(-HISTORY_SHOWN_MAX)
    .map(({ timestamp, status, action, actor, note }) => [
      localTime(timestamp),
      oneLine(action ?? status),
      oneLine(actor),
      clip(oneLine(note), 200),
    ]);
  const earlier = history.length - rows.length;
  return [...(earlier > 0 ? [paint("dim", `${earlier} earlier; --json has all`)] : []), ...columns(rows)];
}

export function detailsText(task: TaskView, details: Details): string {
  const { input, amendments = [], runs, history } = details;
  return paragraphs(
    section("Prompt", [harmless(clip(input.prompt.trim(), PROMPT_CHARS_MAX))]),
    section(
      "Amendments",
      amendments.map(({ actor, text }) => harmless(`${actor}: ${text}`)),
    ),
    termsText(task, details),
    originsText(input, details.origins),
    section("Runs", columns(runs.map(runRow))),
    section("History", historyLines(history)),
  );
}
