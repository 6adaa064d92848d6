// All that differs between one machine on files and many on a shared store.

import type { Load } from "../../core/gate/load.ts";
import type { Machine, Offer } from "../../core/gate/machines.ts";
import type { Environment } from "../../core/run/environment.ts";
import type { Task } from "../../core/task/task.ts";

/** A job whose outcome the store may not have yet. */
export interface UndeliveredJob {
  uuid: string;
  /** The name of the job's folder. */
  job: string;
  token: string;
}

/** What a task's commands get in place of the environment of the process that happens to start them. */
export interface Environments {
  of(task: Task): Environment;
  has(task: Task): boolean;
  /** Keeps that of this process. Call it, and `drop`, under the task's lock. */
  keep(task: Task, env?: Environment): void;
  /** For a new task, which often starts at once and then needs none: it is on disk only after `sync`. */
  keepForNow(task: Task): void;
  sync(task: Task): void;
  drop(task: Task): void;
}

export interface Machines {
  /** Only for refusing what means nothing without runners. Any other difference gets a member of its own. */
  readonly hasRunners: boolean;
  /** Whether this process starts pending runs. */
  readonly startsRuns: boolean;
  /** The queue in which a supervisor records its own outcome. Absent where its machine delivers that. */
  readonly queueForSupervisors?: string;
  /** The store's address as a worker may know it. */
  readonly storeForWorkers?: string;
  readonly environments: Environments;

  /** Every machine that has ever been there. */
  known(): Promise<Machine[]>;
  /** Whether that home's files can be read directly. */
  isHere(home: string | undefined): boolean;
  /** Whether another home has stopped answering for its jobs. */
  isLost(home: string): Promise<boolean>;

  /** Each backend, as the machines that do runs offer it. Asking may start the agent CLIs. */
  offers(): Promise<(Offer & { runners?: string[] })[]>;
  /** The backends that a pending run could go to. It starts no process. */
  backendNames(): Promise<string[]>;
  isInstalled(backend: string): Promise<boolean>;
  /** Whether it is installed where the task's files are, and may do the task with no further approval. */
  canTakeOver(task: Task, backend: string): Promise<boolean>;

  /** Whether this process could start some run of that backend. */
  hasRoomFor(backend: string, load: Load): boolean;
  /** Why this process cannot do the task's pending run. */
  whyNotHere(task: Task, load: Load): string | undefined;
  /** Why no machine has begun the task's pending run, if it is for want of one. */
  whyNobodyRuns(task: Task, load: Load): Promise<string | undefined>;
  /** Why no job at all can begin, where that is up to this process. */
  whyNothingStarts(): string | undefined;
  canDoChore(task: Task): Promise<boolean>;
  /** What a chore that has not begun waits for, if that is another machine. */
  choreWaitsFor(task: Task): string | undefined;

  /** From now on this process looks after the jobs of its machine. */
  attend(): Promise<void>;
  /** Call it before the job is recorded, so that its outcome reaches the store whichever process dies. */
  expectOutcome(job: UndeliveredJob): Promise<void>;
  /** Puts what the supervisor of the latest run or chore wrote where every reader finds it. */
  shipRun(task: Task): Promise<void>;
  shipChore(task: Task): Promise<void>;
  /** The size of a file in a job's folder, where that is this machine's copy and not the store's own. */
  sizeOfCopy(path: string): number;
}
