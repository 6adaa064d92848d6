import { bytes, usageText } from "../../../core/figures.ts";
import { few } from "../../../core/text.ts";
import { doubtLine, evidenceWord } from "../../../core/verdict/doubts.ts";
import {
  type ArtifactFact,
  type CheckFact,
  type Doubt,
  type Evidence,
  type FileChange,
  NO_WORK,
  showsWork,
} from "../../../core/verdict/evidence.ts";
import type { resultOf } from "../../../features/control/queries/details.ts";
import { harmless, indent, lines, oneLine, paint, paragraphs, type Style, section } from "../terminal.ts";
import { reviewText } from "./review.ts";

export type Result = Awaited<ReturnType<typeof resultOf>>;

const CHANGES_SHOWN_MAX = 20;
const OUTPUT_LINES_MAX = 15;

export const tick = (text: string): string => `${paint("green", "✓")} ${text}`;
export const cross = (text: string): string => `${paint("red", "✗")} ${text}`;

export const doubtText = (doubt: Doubt): string =>
  `${paint(doubt.waived ? "dim" : "yellow", "?")} ${oneLine(doubtLine(doubt))}`;

export const artifactLine = ({ path, size = 0, problem }: ArtifactFact): string =>
  problem ? cross(oneLine(`${path} ${problem}`)) : tick(`${oneLine(path)} ${paint("dim", bytes(size))}`);

export const changeLine = ({ path, change }: FileChange): string => `${change.padEnd(8)} ${oneLine(path)}`;

function outputOf({ command, output }: Pick<CheckFact, "command" | "output">, note = ""): string {
  const all = harmless(output).trimEnd().split("\n");
  const end = all.length > OUTPUT_LINES_MAX ? ["…", ...all.slice(-OUTPUT_LINES_MAX)] : all;
  return lines(`$ ${oneLine(command)}${paint("dim", note)}`, indent(end.join("\n")));
}

const HEADINGS: Record<ReturnType<typeof evidenceWord>, [string, Extract<Style, string>]> = {
  passed: ["Evidence passed", "green"],
  failed: ["Evidence failed", "red"],
  "in doubt": ["Evidence in doubt", "yellow"],
  unchecked: ["Evidence (no check ran)", "dim"],
};

/** What ran beside the checks on the work as it stands. */
function cellLines({ cells = [] }: Evidence): string[] {
  return cells.flatMap(({ code, tests, passed, failed }) => {
    if (code === "new" && tests === "old")
      return passed
        ? tick("The old tests, on the new code")
        : failed.filter(({ output }) => output.trim()).map((check) => outputOf(check, " (the old tests)"));
    return code === "old" && tests === "new" && !passed ? tick("The new tests fail on the old code") : [];
  });
}

function hiddenLines({ hidden_checks = [] }: Evidence): string[] {
  return hidden_checks.flatMap(({ status, command, output = "" }, at) => {
    if (status === "passed") return tick(`Hidden check ${at + 1}${command ? `: ${oneLine(command)}` : ""}`);
    return command ? outputOf({ command, output }, " (hidden)") : [];
  });
}

function evidenceText(evidence: Evidence): string {
  const { problems, artifacts, checks, test_counts, changed = [], overlapped = [] } = evidence;
  const [heading, colour] = HEADINGS[evidenceWord(evidence)];
  const counts = Object.entries(test_counts ?? {}).flatMap(([status, count]) =>
    count ? `${count} ${status}` : [],
  );
  const findings = [
    ...problems.map((problem) => cross(oneLine(problem))),
    ...artifacts.filter(({ problem }) => !problem).map(artifactLine),
    ...checks.filter(({ status }) => status === "passed").map(({ command }) => tick(oneLine(command))),
    ...checks
      .filter(({ status, output }) => status !== "passed" && output.trim())
      .map((check) => outputOf(check)),
    ...(counts.length ? [paint("dim", `Tests: ${counts.join(", ")}`)] : []),
    ...cellLines(evidence),
    ...hiddenLines(evidence),
  ];
  const doubt =
    overlapped.length > 0 ? ` (or by ${oneLine(overlapped.join(", "))}, which ran beside it)` : "";
  return paragraphs(
    section(heading, findings, ["bold", colour]),
    section(`Changed${doubt}`, few(changed.map(changeLine), CHANGES_SHOWN_MAX)),
    !showsWork(evidence) && paint("yellow", NO_WORK),
  );
}

/** Unfinished items and doubts come first: they are what a "done" leaves out. */
export function resultText({ unfinished, text, evidence, usage, usage_note, review }: Result): string {
  const items = unfinished.map((item) => `- ${oneLine(item)}`);
  const spent = lines(usageText(usage), usage_note);
  return paragraphs(
    section("Unfinished", items, ["bold", "yellow"]),
    section("Doubts", evidence?.doubts?.map(doubtText) ?? [], ["bold", "yellow"]),
    section("Remarks", evidence?.remarks?.map((remark) => `- ${oneLine(remark.text)}`) ?? []),
    harmless(text).trimEnd(),
    evidence && evidenceText(evidence),
    reviewText(review),
    spent && paint("dim", spent),
  );
}
