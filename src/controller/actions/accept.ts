import { evidenceOf } from "../../core/actions.ts";
import { runNumber, stateOf } from "../../core/state.ts";
import { accept, changedSinceEvidence, evidenceFailed, gistOf } from "../../core/verdict.ts";
import { readEvidence, writeRunFile } from "../run-files.ts";
import { workplaceOf } from "../workplace.ts";
import type { ActionHandler } from "./action.ts";

export const acceptTask: ActionHandler = {
  repeats: (task) => (stateOf(task) === "accepted" ? "done" : undefined),

  async change(task, { context, request, step }, now) {
    const { changedSince, hashFiles, inspectArtifacts } = await import("../../workspace/fingerprint.ts");
    const { cwd = "", ignore, artifacts = [] } = (await workplaceOf(context, task)) ?? {};
    const gathered = await readEvidence(context, task, runNumber(task));
    // An interrupted verify may have replaced the file and not the record, so both must pass.
    const failed = [evidenceOf(task), gathered && gistOf(gathered.evidence)].find(
      (gist) => gist?.passed === false,
    );
    if (failed && !request.override) throw evidenceFailed(task, failed.problems);
    const changed = gathered ? await changedSince(cwd, gathered.evidence, gathered.manifest, ignore) : [];
    if (changed.length > 0 && !request.override) throw changedSinceEvidence(task, changed);
    if (!failed && changed.length === 0) return accept(task, gathered?.evidence.artifacts ?? [], step, now);

    // An override accepts the files as they are now.
    const paths = gathered?.evidence.artifacts.map(({ path }) => path) ?? artifacts;
    const manifest = await hashFiles(cwd, [...Object.keys(gathered?.manifest ?? {}), ...changed]);
    await writeRunFile(context, task, runNumber(task), "accepted", { manifest });
    return accept(task, await inspectArtifacts(cwd, paths), { ...step, override: true }, now);
  },
};
