// Where a reviewer works: a copy of the reviewed content, which is thrown away afterwards.

import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { holds, relative } from "../../core/paths.ts";
import { DIFF_IN_BRIEF_BYTES_MAX, type Diff } from "../../core/review/brief.ts";
import { instructsAgents } from "../../core/review/instructions.ts";
import type { Manifest } from "../../core/verdict/evidence.ts";
import { realPath } from "../../platform/paths.ts";
import { changesOf } from "../changes/diff.ts";
import { copyFiles, listFiles, removeTree, statIfPresent } from "../checkout/files.ts";
import { withScratchCheckout } from "../checkout/scratch.ts";
import { Contents, workStateOf } from "../cross-check/contents.ts";
import { withScratch } from "../git.ts";
import { readLedger } from "../ledger.ts";
import { objectsOf } from "../snapshot.ts";
import { type InRepository, inRepository, rootOf, type Shell, type Workplace } from "../workplace.ts";

const DIFFS = "taskyard-review";
const READ_BYTES_MAX = 1_000_000;

export class ReviewCheckout {
  constructor(
    readonly root: string,
    readonly cwd: string,
    /** Instructions for agents that the work changed. */
    readonly putBack: string[],
  ) {}

  /** A long diff goes into the reviewer's own directory, the only one that every CLI may read. */
  show(name: string, text: string): Diff {
    if (Buffer.byteLength(text) <= DIFF_IN_BRIEF_BYTES_MAX) return { text };
    const file = `${DIFFS}-${name}.diff`;
    removeTree(join(this.cwd, file));
    writeFileSync(join(this.cwd, file), text);
    return { file };
  }

  /** Those of the files that are small enough for a reviewer to read. */
  textsOf(paths: string[]): string[] {
    const files = paths.map((path) => join(this.cwd, path)).filter(isFile);
    return files.flatMap((file) =>
      statSync(file).size <= READ_BYTES_MAX ? [readFileSync(file, "utf8")] : [],
    );
  }

  /** A reviewer may name a file from its directory, from the root, or in full. */
  readonly locate = (named: string): { path: string; lines: number } | undefined => {
    const [file] = [this.cwd, this.root]
      .map((from) => resolve(from, named))
      .filter((path) => holds(this.root, path) && isFile(path));
    if (!file) return undefined;
    const path = relative(this.cwd, file);
    const [text] = this.textsOf([path]);
    return { path, lines: text?.replace(/\n$/, "").split("\n").length ?? Infinity };
  };
}

function isFile(path: string): boolean {
  try {
    return statIfPresent(path)?.isFile() ?? false;
  } catch {
    return false; // A finding's first words are not always a name that a file could have.
  }
}

type Use<T> = (checkout: ReviewCheckout) => Promise<T>;

async function ofRepository<T>(place: InRepository, shell: Shell, use: Use<T>): Promise<T> {
  const ledger = readLedger(place);
  const changes = await changesOf(place, ledger, objectsOf(place));
  const state = workStateOf(place, ledger, changes);
  const back = changes.filter(({ path }) => instructsAgents(path));
  const entries: typeof state.entries = [
    ...state.entries,
    ...back.map(({ path, from }): (typeof state.entries)[number] => [path, from]),
  ];
  const content = await new Contents(place, { ...state, entries }, [], []).of("new", "new");
  const files = (content.brought ?? []).filter(({ path }) => !instructsAgents(path));
  return withScratchCheckout(place, shell, { bare: true }, async (checkout) => {
    await checkout.load(content.tree, { head: ledger.branch?.baseline ?? content.head });
    copyFiles({ root: rootOf(place), files }, checkout.root);
    return use(
      new ReviewCheckout(
        checkout.root,
        checkout.cwd,
        back.map(({ path }) => path),
      ),
    );
  });
}

export function withReviewCheckout<T>(
  place: Workplace,
  manifest: Manifest,
  shell: Shell,
  use: Use<T>,
): Promise<T> {
  if (inRepository(place)) return ofRepository(place, shell, use);
  return withScratch(async (folder) => {
    const root = join(realPath(folder), "work");
    mkdirSync(root);
    const paths = Object.keys(manifest).filter((path) => !instructsAgents(path));
    copyFiles({ root: place.cwd, files: listFiles(place.cwd, paths) }, root);
    return use(new ReviewCheckout(root, root, []));
  });
}
