// A review from start to verdict: copy the work, let the reviewer read it, and see that the work is still the same.
import { randomBytes } from "node:crypto";
import { messageOf } from "../core/refusal.ts";
import { findingOf, readAnswer, verdictsPlantedIn } from "../core/review/answer.ts";
import { reviewBrief } from "../core/review/brief.ts";
import type { ChoreEnding } from "../core/run/chores.ts";
import { outcomeOf } from "../core/run/outcome.ts";
import { clip, few } from "../core/text.ts";
import { currentDiff } from "../workspace/changes/task-diff.ts";
import { changedSince } from "../workspace/fingerprint.ts";
import { type ReviewCheckout, withReviewCheckout } from "../workspace/review/checkout.ts";
import { converse } from "./conversation.ts";
import type { Tools } from "./evidence.ts";
import type { ReviewJob } from "./job-spec.ts";

const REPLY_CHARS_MAX = 4000;

const noVerdict = (error: string): ChoreEnding => ({ ok: false, code: "blocked", error });

async function hasChanged({ place, facts, manifest }: ReviewJob): Promise<ChoreEnding | undefined> {
  const changed = await changedSince(place.cwd, facts.evidence, manifest, place.ignore);
  if (changed.length === 0) return undefined;
  return noVerdict(
    `The work has changed since its evidence was gathered: ${few(changed, 5).join(", ")}. Call verify.`,
  );
}

async function review(
  job: ReviewJob,
  checkout: ReviewCheckout,
  { spec, log, cancelled }: Tools,
): Promise<ChoreEnding> {
  const { place, facts, diff, sinceEarlier: range } = job;
  // The whole diff says enough where the state of that run was not kept.
  const since = range && (await currentDiff(place, [], { range, asJudged: true }).catch(() => undefined));
  const shown = {
    diff: diff === undefined ? undefined : checkout.show("change", diff),
    sinceEarlier: since && place.repository ? checkout.show("since", since.diff) : undefined,
    putBack: checkout.putBack,
  };
  const request = {
    ...job.request,
    cwd: checkout.cwd,
    prompt: reviewBrief(facts, shown, randomBytes(6).toString("hex")),
  };
  const { artifacts, changed = [] } = facts.evidence;
  const outsideDiff = artifacts
    .map(({ path }) => path)
    .filter((path) => !changed.some((file) => file.path === path));
  const planted = verdictsPlantedIn([facts.report, diff ?? "", ...checkout.textsOf(outsideDiff)].join("\n"));
  if (cancelled.aborted) return noVerdict("The review was stopped.");
  const observed = await converse(spec, job, request, { log, cancelled, onResult() {} });

  const { result, usage } = observed;
  const { outcome, reason, detail = "", retry_at } = outcomeOf(observed);
  if (outcome !== "completed" || !result) {
    // The detail of a stop is advice on continuing a run.
    const cause = observed.stop ? "" : ` ${detail}`;
    const limit = reason === "usage_limit" ? { retry_at } : undefined;
    return {
      ...noVerdict(`The reviewer did not finish (${reason ?? outcome}).${cause}`.trim()),
      usage,
      limit,
    };
  }
  const answer = readAnswer(result.text, planted);
  if ("why" in answer) return { ...noVerdict(answer.why), usage };
  if (answer.verdict === "approve" && result.unfinished?.length)
    return { ...noVerdict(`The reviewer left something unfinished: ${result.unfinished[0]}`), usage };
  const findings = answer.findings.map((item) => findingOf(item, checkout.locate));
  return {
    ok: true,
    usage,
    answer: { verdict: answer.verdict, findings, text: clip(result.text, REPLY_CHARS_MAX) },
  };
}

async function reviewUnchanged(job: ReviewJob, tools: Tools): Promise<ChoreEnding> {
  const early = await hasChanged(job);
  if (early) return early;
  const ending = await withReviewCheckout(job.place, job.manifest, tools.shell, (checkout) =>
    review(job, checkout, tools),
  );
  const late = await hasChanged(job);
  return late ? { ...late, usage: ending.usage, limit: ending.limit } : ending;
}

export async function doReview(job: ReviewJob, tools: Tools): Promise<ChoreEnding> {
  tools.log.say(`${job.backend} reviews the work.`);
  const ending = await reviewUnchanged(job, tools).catch((error) =>
    noVerdict(`The review could not be done: ${messageOf(error)}`),
  );
  tools.log.say(ending.answer ? `Verdict: ${ending.answer.verdict}` : `No verdict. ${ending.error}`);
  return ending;
}
