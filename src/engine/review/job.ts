// The job of a review that has passed the gate.
import type { Backend } from "../../core/config/config.ts";
import { Refusal } from "../../core/refusal.ts";
import type { ReviewFacts } from "../../core/review/brief.ts";
import { earlierFindingsIn } from "../../core/review/reviews.ts";
import { PROTOCOL, type RunRequest } from "../../core/run/protocol.ts";
import { budgetLeft } from "../../core/run/usage.ts";
import type { Chore, Supervision } from "../../core/task/account.ts";
import { idOf, latestWork, runNumber, termsOf } from "../../core/task/state.ts";
import { type Task, withAccount } from "../../core/task/task.ts";
import { clip } from "../../core/text.ts";
import type { Context } from "../context.ts";
import { groupFactsOf } from "../gate/group-facts.ts";
import { readEvidence, readPrompt, readResult, runFile } from "../jobs/run-files.ts";
import { adapterCommand } from "../jobs/run-job.ts";
import type { Job } from "../jobs/start-job.ts";
import { placedHere, workplaceOf } from "../jobs/workplace.ts";
import { readReview } from "./files.ts";

const READ_ONLY = { permission: "read-only" };

/** The findings of an earlier review are shown apart, and a steer is kept with the run that it reached. */
const TOLD_ELSEWHERE = ["start", "review", "steer", "attach", "verify"];
/** A send-back or a hand-over asks for nothing new. */
const OUR_OWN_PROMPT_CHARS_MAX = 1500;

async function toldLater(context: Context, task: Task): Promise<string[]> {
  const told = (task.payload.amendments ?? []).map(({ text }) => text);
  for (const { n, cause, steered = [] } of task.taskyard.runs) {
    const whole = TOLD_ELSEWHERE.includes(cause) ? "" : ((await readPrompt(context, task, n))?.prompt ?? "");
    const prompt = cause === "continue" ? whole : clip(whole, OUR_OWN_PROMPT_CHARS_MAX);
    told.push(prompt, ...steered.filter((text) => !prompt.includes(text)));
  }
  return told.filter((text) => text && text !== task.payload.description);
}

function requestFor(task: Task, { adapter, model, settings }: Backend): RunRequest {
  const mayTakePermission = adapter !== "command" && adapter !== "echo";
  return {
    type: "run",
    protocol: PROTOCOL,
    task_id: idOf(task),
    run: runNumber(task),
    // The supervisor fills these two in, once it has made the checkout.
    prompt: "",
    cwd: "",
    brief: "",
    identity: null,
    model: model ?? null,
    session_id: null,
    session_state: null,
    checks: [],
    mcp_servers: {},
    options: READ_ONLY,
    settings: mayTakePermission ? { ...settings, ...READ_ONLY, ask: false } : settings,
    review: true,
  };
}

export async function reviewJob(
  context: Context,
  asked: Task,
  chore: Chore,
  backend: Backend,
  supervision: Supervision,
): Promise<Job> {
  const task = placedHere(context, asked);
  const [run, terms] = [runNumber(task), termsOf(task)];
  const [place, gathered] = [await workplaceOf(context, task), await readEvidence(context, task, run)];
  if (!place || !terms || !gathered)
    throw new Refusal("blocked", "No evidence was gathered for this work. Call verify, then review.");
  const earlier = earlierFindingsIn(task);
  const facts: ReviewFacts = {
    task: task.payload.description,
    later: await toldLater(context, task),
    instructions: terms.instructions,
    report: (await readResult(context, task, latestWork(task))).text,
    evidence: gathered.evidence,
    earlier: earlier && (await readReview(context, task, earlier)).findings,
  };
  const diff = gathered.evidence.changed && (await context.store.files.read(task.id, runFile(run, "diff")));
  const runs = task.taskyard.runs.map(({ n, commit, landed }) => ({
    n,
    commit,
    hasLanded: landed !== undefined,
  }));
  const reviewer = { ...chore.reviewer, backend: backend.name, model: backend.model };
  return {
    begun: withAccount(task, { busy: { ...chore, reviewer, supervision } }),
    job: {
      kind: "review",
      place,
      backend: backend.name,
      adapter: adapterCommand(backend),
      request: requestFor(task, backend),
      budget: budgetLeft(task),
      sharedBudgets: (await groupFactsOf(context, task)).flatMap(({ group, left }) =>
        group ? [{ group: group.id, left, earlier: [] }] : [],
      ),
      idleMs: terms.idle_timeout_s && terms.idle_timeout_s * 1000,
      facts,
      manifest: gathered.manifest,
      diff: diff?.toString(),
      sinceEarlier: earlier && earlier.run < run ? { after: earlier.run, until: run, runs } : undefined,
    },
    env: { ...context.machines.environments.of(task), ...backend.env },
    timeout_s: terms.timeout_s,
  };
}
