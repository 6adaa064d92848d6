// What the controller found out for itself about a task's work. Paths are relative to the task's
// working directory, so a change elsewhere in the repository starts with `../`.
import type { DoubtKind } from "./doubt-kinds.ts";

export interface ArtifactFact {
  path: string;
  /** For a directory, of all files below it. */
  size?: number;
  sha256?: string;
  /** Why it does not count: missing, empty, outside the directory, a pipe, … */
  problem?: string;
}

export interface CheckFact {
  command: string;
  /** `not_run`: it could not start or was never reached, which says nothing of the work. */
  status: "passed" | "failed" | "timeout" | "not_run";
  exit_code?: number;
  /** In place of an exit code. */
  signal?: string;
  /** The start and the end of stdout and stderr together. */
  output: string;
  /** The part of a passed command whose failure the shell hid, and how it ended. */
  masked?: string;
  /** It also failed on the state that the task started from. */
  already_red?: true;
}

export interface TestFact {
  name: string;
  status: "passed" | "failed" | "skipped";
  /** Of a failure. */
  message?: string;
  already_red?: true;
}

/** Stops automatic acceptance, unless the task waives its kind. */
export interface Doubt {
  kind: DoubtKind;
  /** One line: what was seen, and what to do. */
  text: string;
  waived?: true;
}

/** Informs, and stops nothing. */
export interface Remark {
  kind: "already_red" | "untested" | "dependency" | "binary" | "denied" | "meanwhile" | "hook";
  text: string;
}

/** The checks, run on one pairing of code and tests. "Old" is what the task started from. */
export interface Cell {
  code: "old" | "new";
  tests: "old" | "new";
  /** `clean`: a checkout that the worker never touched. */
  place: "clean" | "worker";
  passed: boolean;
  /** An earlier result for the same content stood in for it. */
  reused?: true;
  /** Only those that did not pass. */
  failed: CheckFact[];
}

export interface FileChange {
  path: string;
  change: "added" | "modified" | "deleted";
}

export interface Evidence {
  passed: boolean;
  /** One line each, worded for the worker and the reviewer alike. */
  problems: string[];
  /** Names this evidence and the content that it is about. */
  digest?: string;
  /** Whether any check ran. This and the two lists are absent from evidence that version 0.1 stored. */
  checked?: boolean;
  doubts?: Doubt[];
  remarks?: Remark[];
  artifacts: ArtifactFact[];
  checks: CheckFact[];
  /** The commands and their output are kept apart, for the few who may see them. */
  hidden_checks?: (Pick<CheckFact, "status"> & Partial<CheckFact>)[];
  /** Present where more was run than the checks in the worker's directory. */
  cells?: Cell[];
  /** From `reports`. A long list is cut, and keeps failed and skipped tests first. */
  tests?: TestFact[];
  test_counts?: Record<TestFact["status"], number>;
  /** The work is just as it was when evidence was last gathered. */
  unchanged?: true;
  /** Why checking stopped short, where that says nothing of the work. */
  interrupted?: string;
  /** Over all the task's runs. Absent outside a git repository. */
  changed?: FileChange[];
  out_of_scope?: string[];
  /** Tasks that ran in the same tree at the same time, and whose changes cannot be told from these. */
  overlapped?: string[];
  /** With a worktree: the commit that holds the work. */
  commit?: string;
}

/** Checks also pass where nothing was done, so such a task is never accepted by itself. */
export const showsWork = ({ artifacts, changed }: Evidence): boolean =>
  artifacts.length > 0 || !changed || changed.length > 0;

export const NO_WORK = "The worker changed nothing.";

/** The SHA-256 of each file in the artifacts and each changed file; null for one that was deleted. */
export type Manifest = Record<string, string | null>;

/** A run that was live in the same tree. Its globs are relative to its own `cwd`. */
export interface Neighbour {
  id: string;
  cwd: string;
  allow: string[];
}
