// A run from start to outcome: prepare the workplace, let the adapter work, gather the evidence.

import { join } from "node:path";
import { withConflicts } from "../core/run/brief.ts";
import { type Observed, outcomeOf } from "../core/run/outcome.ts";
import type { ResultEvent } from "../core/run/protocol.ts";
import { type Ending, outputOf } from "../core/run/runs.ts";
import { clip } from "../core/text.ts";
import { writeDurably } from "../platform/durable.ts";
import { onceThereIsRoom } from "../platform/full-disk.ts";
import { awaitPerson } from "./attachment.ts";
import { converse } from "./conversation.ts";
import { gatherEvidence, keepChanges, prepareWorkplace, type Tools } from "./evidence.ts";
import { FILES, type ResultFile, type SeenFile } from "./folder.ts";
import { withChanges } from "./hand-over.ts";
import type { RunJob } from "./job-spec.ts";

export async function doRun(job: RunJob, tools: Tools): Promise<Ending> {
  const { spec, log, shell, cancelled } = tools;
  const { request, freshBrief } = job;
  const saveResult = ({
    status,
    text,
    artifacts = [],
    unfinished = [],
  }: Pick<ResultEvent, "status" | "text"> & Partial<ResultEvent>) =>
    writeDurably(
      join(spec.folder, FILES.result),
      JSON.stringify({ status, text, artifacts, unfinished } satisfies ResultFile),
    );

  const prepared = job.place
    ? await prepareWorkplace(job.place, tools, request.run === 1)
    : { conflicts: [] };
  if (cancelled.aborted)
    return outcomeOf({ survivors: shell.survivors, remote: false, stop: "cancel", stderrTail: "" });
  if ("failed" in prepared) {
    await onceThereIsRoom(() => saveResult({ status: "failed", text: prepared.failed }));
    return { outcome: "failed", reason: prepared.reason, detail: clip(prepared.failed, 500) };
  }

  // With no snapshot from before the run, a list of its changes would be a guess.
  const place = job.place && prepared.isUntracked ? { ...job.place, repository: undefined } : job.place;

  let unsaved: ResultEvent | undefined;
  function onResult(result: ResultEvent): void {
    try {
      saveResult(result);
    } catch {
      // The run's processes must be stopped first; the write is tried again after that.
      unsaved = result;
    }
  }
  const ask = (changes: Partial<RunJob["request"]> & { brief: string }) =>
    converse(
      spec,
      job,
      { ...request, ...changes, brief: withConflicts(changes.brief, prepared.conflicts) },
      { log, cancelled, onResult },
    );
  let observed: Observed & SeenFile = job.attachment
    ? await awaitPerson(job.attachment, tools, onResult)
    : await ask({ brief: job.isHandOver ? await withChanges(request.brief, place, log) : request.brief });
  if (freshBrief !== undefined && outcomeOf(observed).reason === "session_lost" && !cancelled.aborted) {
    log.say("The native session is lost. Starting a new one.");
    observed = await ask({ brief: freshBrief, session_id: null, session_state: null });
  }
  await onceThereIsRoom(() => unsaved && saveResult(unsaved));

  const { result, session, usage, exchange } = observed;
  const isCompleted = outcomeOf(observed).outcome === "completed";
  const ending = (): Ending => ({
    ...outcomeOf({ ...observed, survivors: observed.survivors + shell.survivors }),
    output: result && outputOf(result.text),
    unfinished: result?.unfinished?.length || undefined,
    session,
    usage,
    exchange,
  });
  if (place && isCompleted) {
    if (place.checks.length > 0 || place.hidden_checks?.length) log.worked(ending());
    const evidence = await gatherEvidence(place, result?.artifacts ?? [], tools);
    return { ...ending(), ...evidence };
  }
  if (place) await keepChanges(place, tools);
  return ending();
}
