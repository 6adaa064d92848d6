import { Refusal } from "../../core/refusal.ts";
import { idOf, workDirOf } from "../../core/state.ts";
import type { Task } from "../../core/task.ts";
import { clip } from "../../core/text.ts";
import { artifactFiles, openArtifact } from "../../workspace/artifact-file.ts";
import type { Context } from "../context.ts";
import { readEvidence } from "../run-files.ts";

const FILES_SHOWN_MAX = 500;
const PAGE_BYTES = 64 * 1024;

export interface ArtifactName {
  run: number;
  path: string;
}

export async function artifactsOf(context: Context, task: Task, run: number) {
  const gathered = await readEvidence(context, task, run);
  const files = gathered ? artifactFiles(gathered.evidence.artifacts, gathered.manifest) : [];
  return { files: files.slice(0, FILES_SHOWN_MAX), total: files.length };
}
export type Artifacts = Awaited<ReturnType<typeof artifactsOf>>;

/** The caller closes the file. */
export async function openedArtifact(context: Context, task: Task, { run, path }: ArtifactName) {
  const gathered = await readEvidence(context, task, run);
  const cwd = workDirOf(task);
  const file =
    cwd && gathered && (await openArtifact(cwd, path, gathered.evidence.artifacts, gathered.manifest));
  if (file) return file;
  throw new Refusal(
    "not_found",
    `${clip(path, 200)} is not a file among the artifacts of run ${run} of ${idOf(task)}, or is no longer on this machine. Choose one from the task's list.`,
  );
}

/** A page of the file as it is now. A binary file has no `text`. */
export async function artifactPage(context: Context, task: Task, name: ArtifactName, from: number) {
  const { handle, size } = await openedArtifact(context, task, name);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(PAGE_BYTES), 0, PAGE_BYTES, from);
    const isLast = from + bytesRead >= size;
    // Ends with a whole line where it can, so that no character is cut in two.
    const bytes = buffer.subarray(0, (!isLast && buffer.lastIndexOf("\n") + 1) || bytesRead);
    return { size, text: bytes.includes(0) ? undefined : bytes.toString(), end: from + bytes.length };
  } finally {
    await handle.close();
  }
}
export type ArtifactPage = Awaited<ReturnType<typeof artifactPage>>;
