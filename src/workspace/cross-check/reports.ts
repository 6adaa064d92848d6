// Runs checks, and reads the JUnit reports that each one writes.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { REPORT_BYTES_MAX, readReport, type Test } from "../../core/cross-check/junit.ts";
import type { Trial } from "../../core/cross-check/trial.ts";
import { holds, relative } from "../../core/paths.ts";
import { shown } from "../../core/verdict/judge.ts";
import { ifPresent } from "../../platform/durable.ts";
import { realDirectory } from "../../platform/paths.ts";
import { CLOCK_TICK_MS, stampOf, statOf } from "../probe.ts";
import type { CheckOptions, Shell } from "../workplace.ts";

const NEVER_SEARCHED = [".git", "node_modules"];

function filesFor(root: string, glob: string): string[] {
  const { base, isGlob } = picomatch.scan(glob);
  if (!isGlob || statOf(join(root, glob))) return statOf(join(root, glob)) ? [glob] : [];
  const matches = picomatch(glob, { dot: true });
  const depth = glob.includes("**") ? Infinity : glob.split("/").length;
  const below = (folder: string): string[] =>
    (ifPresent(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? []).flatMap((entry) => {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      if (!entry.isDirectory()) return matches(path) ? [path] : [];
      return NEVER_SEARCHED.includes(entry.name) || path.split("/").length >= depth ? [] : below(path);
    });
  return below(base).sort();
}

function read(root: string, path: string): Test[] | { problem: string } {
  const stat = statOf(join(root, path));
  if (!stat?.isFile() || !holds(realDirectory(root), realDirectory(join(root, path))))
    return { problem: "is no plain file" };
  if (stat.size > REPORT_BYTES_MAX)
    return { problem: `is past the limit of ${REPORT_BYTES_MAX / 1024 / 1024} MB` };
  return readReport(readFileSync(join(root, path), "utf8"), root);
}

export interface Site {
  /** What `reports` are relative to. */
  root: string;
  cwd: string;
  reports?: string[];
}

export async function runChecks(
  commands: string[],
  { root, cwd, reports = [] }: Site,
  shell: Shell,
  options: CheckOptions = {},
): Promise<Trial> {
  const look = () =>
    reports.flatMap((glob) =>
      filesFor(root, glob).map((path) => ({ glob, path, stat: statOf(join(root, path)) })),
    );
  const named = (path: string) => `Report ${shown(relative(cwd, join(root, path)))}`;
  const stamps = new Map(look().map(({ path, stat }) => [path, stampOf(stat)]));
  const earliestMs = Date.now() - CLOCK_TICK_MS;
  const written = new Set<string>();
  const problems: string[] = [];
  const testsByCheck: (Test[] | undefined)[] = [];

  /** After each check, since the next may write the same file. */
  function collect(): void {
    const fresh = look().filter(
      ({ path, stat }) => stamps.get(path) !== stampOf(stat) && Number(stat?.mtimeMs) >= earliestMs,
    );
    for (const { glob, path, stat } of fresh) {
      stamps.set(path, stampOf(stat));
      written.add(glob);
    }
    const found = [...new Set(fresh.map(({ path }) => path))].flatMap((path) => {
      const report = read(root, path);
      if (Array.isArray(report)) return [report];
      problems.push(`${named(path)} ${report.problem}.`);
      return [];
    });
    testsByCheck.push(found.length ? found.flat() : undefined);
  }

  const facts = await shell.checks(commands, cwd, { ...options, afterEach: collect });
  const allRan = facts.every(({ status }) => status === "passed" || status === "failed");
  for (const glob of allRan ? reports.filter((one) => !written.has(one)) : []) {
    const state = filesFor(root, glob).length ? "is older than the checks" : "is missing";
    problems.push(`${named(glob)} ${state}: a check must write it.`);
  }
  return {
    checks: facts.map((fact, at) => (testsByCheck[at] ? { ...fact, tests: testsByCheck[at] } : fact)),
    problems,
  };
}
