import { count, dollars, duration, plural, usageText } from "../../../core/figures.ts";
import { type AttemptView, landingTally } from "../../../core/plan/view.ts";
import { tokensOf } from "../../../core/run/usage.ts";
import type { TaskView } from "../../../core/task/view.ts";
import { columns, fieldsText, lines, oneLine, paint, paragraphs } from "../terminal.ts";

const ROWS: Record<string, (attempt: AttemptView) => string | false | 0 | undefined> = {
  Worker: ({ backend, model }) => [backend, model].filter(Boolean).join(", "),
  State: ({ state, reason, run }) => [state, reason, run > 0 && `run ${run}`].filter(Boolean).join(", "),
  Evidence: ({ evidence }) => evidence,
  Doubts: ({ doubts }) => doubts?.join(", "),
  Review: ({ review }) => review,
  Diff: ({ diff }) => diff && `${plural(diff.files, "file")}, +${count(diff.added)} -${count(diff.removed)}`,
  Cost: ({ usage }) => usage?.cost_usd !== undefined && dollars(usage.cost_usd),
  Tokens: ({ usage = {} }) => tokensOf(usage) && count(tokensOf(usage)),
  Time: ({ run, time_s }) => run > 0 && duration(time_s * 1000),
};

/** A column for each attempt. */
export function attemptsText({ attempts }: TaskView): string {
  if (!attempts) return "";
  const rows = Object.entries(ROWS).map(([name, cell]) => [
    paint("dim", name),
    ...attempts.map((one) => oneLine(cell(one) || "-")),
  ]);
  return columns([["", ...attempts.map(({ id }) => paint("bold", id))], ...rows]).join("\n");
}

/** Short enough for a list. */
export function countsText({ group, counts, winner, branch }: Partial<TaskView>): string[] {
  if (!counts) return [];
  const all = Object.values(counts).reduce((sum, n) => sum + n, 0);
  if (group === "attempts") return [winner ? `won by ${winner}` : plural(all, "attempt")];
  if (!branch) return [plural(all, "task")];
  const { merged, wanted, discarded } = landingTally(counts);
  const landed = `${count(merged)} of ${count(wanted)} landed`;
  return discarded > 0 ? [landed, `${count(discarded)} discarded`] : [landed];
}

export const stuckText = ({ stranded, held }: Pick<Partial<TaskView>, "stranded" | "held">): string =>
  lines(stranded && `Stranded: ${stranded.join(", ")}`, held && `Held: ${held.join(", ")}`);

function factsText(task: TaskView): string {
  return fieldsText({
    Tasks: Object.entries(task.attempts ? {} : (task.counts ?? {}))
      .map(([state, n]) => `${count(n)} ${state}`)
      .join(", "),
    "Needs you": task.needs?.join(", "),
    Stranded: task.stranded?.join(", "),
    Held: task.held?.join(", "),
    Winner: task.winner,
    Directory: task.cwd,
    Branch: task.branch && `${task.branch}, from ${task.base}`,
    Tip: task.commit,
    Used: usageText(task.usage),
  });
}

export const groupText = (task: TaskView): string =>
  paragraphs(oneLine(task.summary), attemptsText(task), factsText(task));
