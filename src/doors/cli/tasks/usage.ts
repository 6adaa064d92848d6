import type { Command } from "commander";
import { count, dollars, duration } from "../../../core/figures.ts";
import { isLowerBound } from "../../../core/index/lower-bound.ts";
import {
  USAGE_KEYS,
  type UsageKey,
  type UsageReport,
  type UsageTotals,
} from "../../../core/index/usage-report.ts";
import { DAY_MS, parseTime } from "../../../core/time.ts";
import { usageOf } from "../../../features/control/usage.ts";
import { answer } from "../door.ts";
import { oneLine, paint, paragraphs, section, table } from "../terminal.ts";

const UNITS: Record<string, number> = { h: DAY_MS / 24, d: DAY_MS, w: 7 * DAY_MS };

export function sinceFrom(command: Command, text: string): number {
  const [, amount, unit = ""] = /^(\d+)\s*([hdw])$/.exec(text.trim().toLowerCase()) ?? [];
  const since = amount ? Date.now() - Number(amount) * (UNITS[unit] ?? 0) : parseTime(text);
  return (
    since ?? command.error("error: --since takes a date such as 2026-03-01, or an age such as 12h, 7d or 2w")
  );
}

function keysFrom(command: Command, given: string[]): UsageKey[] {
  const words = new Set(
    given
      .join()
      .toLowerCase()
      .split(/\s*,\s*/),
  );
  const known = (word: string) => USAGE_KEYS.find((key) => key === word);
  return [...words].map(
    (word) => known(word) ?? command.error(`error: --by takes any of ${USAGE_KEYS.join(", ")}`),
  );
}

const SPENDING = ["runs", "reviews", "tokens in", "tokens out", "cost", "time"];
const TRACK_RECORD = ["accepted first run", "with doubts", "sent back", "attempts won", "cost per accepted"];

function spendingOf(totals: UsageTotals): string[] {
  const { runs, reviews, runs_with_tokens, runs_with_cost } = totals;
  const sum = (value: number | undefined, reporters: number, format: (value: number) => string) =>
    value === undefined
      ? paint("dim", "not reported")
      : `${format(value)}${isLowerBound(totals, reporters) ? "+" : ""}`;
  return [
    count(runs),
    count(reviews),
    sum(totals.input_tokens, runs_with_tokens, count),
    sum(totals.output_tokens, runs_with_tokens, count),
    sum(totals.cost_usd, runs_with_cost, dollars),
    duration(totals.time_s * 1000),
  ];
}

function trackRecordOf(totals: UsageTotals): string[] {
  const nothing = paint("dim", "-");
  const share = (some: number, all: number) =>
    all > 0 && `${Math.round((some / all) * 100)}% (${some} of ${all})`;
  const { cost_per_accepted_usd: each, runs_with_cost } = totals;
  return [
    share(totals.accepted_first_run, totals.tasks_judged) || paint("dim", "none judged"),
    share(totals.runs_with_doubts, totals.runs_with_evidence) || nothing,
    share(totals.runs_sent_back, totals.runs_reviewed) || nothing,
    totals.attempts > 0 ? `${totals.attempts_won} of ${totals.attempts}` : nothing,
    each === undefined ? nothing : `${dollars(each)}${isLowerBound(totals, runs_with_cost) ? "+" : ""}`,
  ];
}

function reportText({ groups, total }: UsageReport, by: UsageKey[]): string {
  if (total.runs + total.reviews === 0) return "No runs to count.";
  function tableOf(titles: string[], figuresOf: (totals: UsageTotals) => string[], shown = groups): string {
    const rows = shown.map((group) => [...by.map((key) => oneLine(group[key] ?? "-")), ...figuresOf(group)]);
    const sum = [...by.map((_, column) => (column === 0 ? paint("bold", "total") : "")), ...figuresOf(total)];
    return table(
      [...by, ...titles].map((title) => title.toUpperCase()),
      shown.length > 1 ? [...rows, sum] : rows,
    );
  }
  const hasPlus = isLowerBound(total, total.runs_with_tokens) || isLowerBound(total, total.runs_with_cost);
  return paragraphs(
    tableOf(SPENDING, spendingOf),
    total.runs > 0 &&
      tableOf(
        TRACK_RECORD,
        trackRecordOf,
        groups.filter(({ runs }) => runs > 0),
      ),
    hasPlus && paint("dim", "+ at least: some of those runs did not report it"),
  );
}

export function usage(command: Command): Promise<void> {
  const options = command.opts();
  const by = keysFrom(command, options.by ?? ["backend", "model"]);
  const since = options.since === undefined ? undefined : sinceFrom(command, options.since);
  return answer(
    command,
    ({ context }) => usageOf(context, { by, since, here: options.here }),
    ({ damaged = [], ...report }) =>
      paragraphs(
        reportText(report, by),
        section("Not counted, since they cannot be read", damaged.map(oneLine)),
      ),
  );
}
