import type { SandboxPolicy } from "../core/sandbox/policy.ts";
import type { Input } from "../core/task/input.ts";
import type { CheckFact } from "../core/verdict/evidence.ts";

/** The task's terms that hold as they are stored. Their paths are relative to the repository's root. */
export type WorkplaceTerms = Pick<
  Input,
  | "hidden_checks"
  | "fail_first"
  | "waive"
  | "copy"
  | "setup_inputs"
  | "hooks"
  | "tests"
  | "reports"
  | "cross_check"
  | "on_doubt"
>;

/** All that this folder needs to know of a task. Plain data, so that it can be handed to a supervisor. */
export interface Workplace extends WorkplaceTerms {
  id: string;
  /** Where the work is done: inside the worktree, if there is one. A real, absolute path. */
  cwd: string;
  /** The root of the user's own checkout. Absent outside a git repository. */
  repository?: string;
  /** Taskyard's home, as a real path. Scratch checkouts and the results of `setup` lie in it. */
  home: string;
  /** A private folder of the task's, kept across its runs, for snapshots and bookkeeping. */
  ledger: string;
  /** The task's latest run, or the one that is about to begin. */
  run?: number;
  artifacts: string[];
  checks: string[];
  allow: string[];
  forbid: string[];
  worktree?: Worktree;
  /** There for a sandboxed task. */
  sandbox?: SandboxPolicy;
  /** Real, absolute directories that are never the task's work, such as Taskyard's own home. */
  ignore?: string[];
  /** For a verify: the ledgers of the tasks that have worked in the same checkout since this one did. */
  later?: string[];
}

/** A task's work, by the commit that holds it. */
export interface Work {
  id: string;
  commit: string;
  /** The commits of its dependencies' runs, which the first release merged into a task's branch. */
  builtOn?: string[];
  /** It stands for each commit up to this one that the base lacks. */
  isBranch?: boolean;
}

export interface Worktree {
  path: string;
  branch: string;
  base: string;
  setup: string[];
  /** The accepted work of the dependencies that the base lacks: direct and indirect, each after its own. */
  bring: Work[];
  builtOn?: Work["builtOn"];
  /** The subject of the commit that holds the work until it lands. */
  summary?: string;
  /** The URL of the repository, where `repository` is only this machine's clone of it. */
  remote?: string;
  /** With `remote`: a plan's branch. It is fetched too, and with `from` it is made there if it is missing. */
  planBranch?: { name: string; from?: string };
}

export interface CheckOptions {
  env?: Record<string, string>;
  /** Their text is kept out of the run's log. */
  isHidden?: boolean;
  /** Called as each ends, before the next begins. */
  afterEach?(): void;
}

export interface RunOptions {
  role?: "setup";
  /** What the run's log calls a command of our own making, whose text would tell a reader nothing. */
  label?: string;
}

/** Runs the user's commands under supervision: with a timeout, a cancel and no survivors. */
export interface Shell {
  /** Each in turn, going on after a failure, once it is this repository's turn to run checks. */
  checks(commands: string[], cwd: string, options?: CheckOptions): Promise<CheckFact[]>;
  /** In a sandbox it is confined as a check is, unless it is `setup`. */
  run(command: string, cwd: string, env: Record<string, string>, options?: RunOptions): Promise<CheckFact>;
  /** What every command gets beside the job's own environment. */
  commandEnv?: Record<string, string>;
  /** Adds a line to the run's log. */
  say?(text: string): void;
  /** Aborts when the job is cancelled. */
  stopping?: AbortSignal;
}

export type InRepository = Workplace & { repository: string };
export type InWorktree = InRepository & { worktree: Worktree };

export const inRepository = (place: Workplace): place is InRepository => place.repository !== undefined;
export const inWorktree = (place: Workplace): place is InWorktree =>
  inRepository(place) && place.worktree !== undefined;

/** The root of the tree that the task works in. */
export const rootOf = (place: InRepository): string => place.worktree?.path ?? place.repository;
