// What people are told, and when. An event is one row of `EVENTS`.

import { failedMerge, landsByItself } from "../landing/state.ts";
import { isGroup } from "../task/kinds.ts";
import {
  awaitsVerdict,
  latestRun,
  needsSomebody,
  openQuestion,
  openRun,
  runNumber,
  stateOf,
} from "../task/state.ts";
import type { State } from "../task/states.ts";
import type { Task } from "../task/task.ts";
import { evidenceWord } from "../verdict/doubts.ts";

export type Facts = Record<string, string | number | null | undefined>;

export interface EventRule {
  tag: string;
  /** The Matrix room. Default: the target's. */
  room?: string;
  /**
   * While the event holds of a task: a value that tells this occasion from any other on that task. A write
   * that brings a new value saves a notice. An event with no `occasion` is raised by the code that knows of it.
   */
  occasion?(task: Task): string | number | false | undefined;
  /** Default: the task's summary. */
  subject?(task: Task): string;
  facts?(task: Task): Facts;
}

/** The run, and the place in the history at which the task took its present status. */
const stay = (task: Task) =>
  `${runNumber(task)}.${task.history.findLastIndex(({ status }) => status !== task.status)}`;

const waitsAs = (state: State) => (task: Task) =>
  task.queue_location === "queue" &&
  !isGroup(task) &&
  stateOf(task) === state &&
  needsSomebody(task) &&
  stay(task);

function failure(task: Task): Facts {
  const { detail, reason } = latestRun(task) ?? {};
  return { Target: task.target_agent, Reason: detail ?? reason ?? task.history.at(-1)?.note };
}

const RULES = {
  "approval-needed": {
    tag: "APPROVAL NEEDED",
    room: "approvals",
    occasion: waitsAs("pending-approval"),
    facts: (task) => ({
      Source: task.source_agent,
      Type: task.task_type,
      Risk: task.risk_level,
      Target: task.target_agent,
    }),
  },
  "auto-approved": {
    tag: "auto-approved",
    room: "announcements",
    facts: (task) => ({ Target: task.target_agent, Risk: task.risk_level, Mode: task.workflow_mode }),
  },
  ready: { tag: "task ready", facts: (task) => ({ Source: task.source_agent, Risk: task.risk_level }) },
  "dead-letter": {
    tag: "dead-letter",
    room: "alerts",
    occasion: (task) => task.queue_location === "dead-letters" && stay(task),
    facts: (task) => ({ Reason: task.failed_reason?.reason }),
  },
  failed: { tag: "failed", room: "alerts", occasion: waitsAs("failed"), facts: failure },
  unknown: {
    tag: "unknown",
    room: "alerts",
    occasion: (task) => stateOf(task) === "unknown" && runNumber(task),
    facts: failure,
  },
  review: {
    tag: "review needed",
    room: "approvals",
    occasion: (task) => awaitsVerdict(task) && waitsAs("completed")(task),
    facts(task) {
      const evidence = latestRun(task)?.evidence;
      return { Run: runNumber(task), Evidence: evidence && evidenceWord(evidence) };
    },
  },
  quiet: {
    tag: "quiet",
    room: "alerts",
    occasion: (task) => openRun(task)?.quiet_since,
    facts: (task) => ({ Run: runNumber(task), "No event since": openRun(task)?.quiet_since }),
  },
  paused: {
    tag: "paused",
    room: "alerts",
    occasion: (task) => pauseMetBy(task) && runNumber(task),
    subject: (task) => `Backend ${pauseMetBy(task)?.backend} has reached a usage limit`,
    facts: (task) => ({ Until: pauseMetBy(task)?.until, Reason: latestRun(task)?.detail }),
  },
  question: {
    tag: "question",
    room: "approvals",
    occasion: (task) => openQuestion(task) && `${runNumber(task)}.${openQuestion(task)?.n}`,
    facts: (task) => ({ Question: openQuestion(task)?.text }),
  },
  "merge-failed": {
    tag: "merge failed",
    room: "alerts",
    occasion(task) {
      const { fault, n } = failedMerge(task) ?? {};
      if (n === undefined || fault === "cancelled") return undefined;
      // A landing that is tried again by itself is news once.
      return landsByItself(task) ? `${runNumber(task)}.${fault}` : n;
    },
    facts: (task) => ({ Into: task.taskyard.worktree?.base, Reason: failedMerge(task)?.error }),
  },
  "plan-idle": {
    tag: "plan idle",
    room: "announcements",
    occasion: ({ taskyard: { group } }) => group?.idle && `after-${group.idle.jobs}`,
    facts: ({ taskyard: { group, worktree } }) => ({ Tasks: group?.idle?.summary, Branch: worktree?.branch }),
  },
} satisfies Record<string, EventRule>;

export type NoticeEvent = keyof typeof RULES;
export const EVENTS: Record<NoticeEvent, EventRule> = RULES;
export const EVENT_NAMES = Object.keys(RULES) as NoticeEvent[];

export function pauseMetBy(task: Task): { backend: string; until: string } | undefined {
  const { reason, backend, retry_at } = latestRun(task) ?? {};
  return reason === "usage_limit" && backend && retry_at ? { backend, until: retry_at } : undefined;
}
