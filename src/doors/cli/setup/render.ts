import type { Finding } from "../../../core/finding.ts";
import { bullets, shellLine } from "../../../core/text.ts";
import { harmless, oneLine, paint } from "../terminal.ts";
import type { plan, register } from "./register.ts";

const COLOURS = { ok: "green", failed: "red", warning: "yellow", skipped: "dim" } as const;
const STATUS_WIDTH = "warning".length;

export function renderFindings(findings: Finding[]): string {
  const width = Math.max(...findings.map(({ name }) => name.length));
  const indent = " ".repeat(STATUS_WIDTH + width + 4);
  const lines = findings.flatMap(({ name, status, detail = "", remedy }) => [
    `${paint(COLOURS[status], status.padEnd(STATUS_WIDTH))}  ${name.padEnd(width)}  ${oneLine(detail)}`.trimEnd(),
    ...(remedy ? [`${indent}→ ${oneLine(remedy)}`] : []),
  ]);
  const failures = findings.filter(({ status }) => status === "failed").length;
  return [...lines, "", failures > 0 ? `${failures} failed.` : "Nothing failed."].join("\n");
}

const paragraphs = (...parts: (string | undefined)[]) => harmless(parts.filter(Boolean).join("\n\n"));

export const renderPlan = ({
  client,
  file,
  settings,
  command,
  skill,
  notes,
}: ReturnType<typeof plan>): string =>
  paragraphs(
    `Nothing was changed. ${client} needs this in ${file}:`,
    settings.trimEnd(),
    command && `Its own command adds the server:\n  ${shellLine(command)}`,
    `The skill is a copy of ${skill.source}\n  at ${skill.path}`,
    bullets(notes),
  );

const SKILL_OUTCOMES = {
  written: "Installed the skill:",
  unchanged: "The skill is up to date:",
  kept: "Kept your edited skill (remove it to get the current one):",
};

export function renderRegistration(done: Awaited<ReturnType<typeof register>>): string {
  const { client, file, changed, server, skill, notes } = done;
  return paragraphs(
    [
      `${changed ? "Registered" : "Already registered"} with ${client}: ${file}`,
      `  ${shellLine(server)}`,
      `${SKILL_OUTCOMES[skill.outcome]} ${skill.path}`,
    ].join("\n"),
    bullets(notes),
    `Start a new ${client} session to use it. "taskyard doctor" shows which backends can work.`,
  );
}
