// The content of each cell: the work as it stands, with the code or the tests put back as they were.

import { join, resolve } from "node:path";
import type { Age } from "../../core/cross-check/cross-check.ts";
import type { TestChange } from "../../core/cross-check/old-tests.ts";
import { roleByName } from "../../core/cross-check/test-files.ts";
import { holds, relative } from "../../core/paths.ts";
import { matcher } from "../../core/verdict/scope.ts";
import type { Point } from "../changes/history.ts";
import { listFiles } from "../checkout/files.ts";
import { fields, git } from "../git.ts";
import type { Ledger } from "../ledger.ts";
import { isCopied } from "../probe.ts";
import { objectsOf } from "../snapshot.ts";
import type { Change, Entry } from "../status.ts";
import { type InRepository, rootOf } from "../workplace.ts";
import { amend } from "./amend.ts";
import { type Content, hasSetup } from "./clean.ts";
import { isTaskyardsOwn } from "./own-files.ts";

const PLAIN_FILE = "100644";

/** The work as a commit and what differs from it. Taken before any check can write to the directory. */
export interface WorkState {
  commit?: string;
  entries: [path: string, Entry][];
  /** Untracked files that no tree is to hold: the user's own, and those too large to store. */
  loose: string[];
  changes: Change[];
  /** Tests that differ in the worker's directory alone: inside a submodule, or rewritten by a check. */
  astray: string[];
}

export function workStateOf(
  place: InRepository,
  { branch, own, seen, byproducts }: Ledger,
  all: Change[],
): WorkState {
  const changed = new Set(all.map(({ path }) => path));
  const now = new Map(seen?.files.map(({ path, entry }) => [path, entry]));
  // A new test can delete an old one as it runs, and be gone itself by the next run.
  const rewritten = byproducts.filter(
    ({ path, from, to }) => from && now.get(path) === to && !changed.has(path) && roleByName(path),
  );
  if (branch) {
    const uncommitted = new Set(own.map(({ path }) => path));
    return {
      commit: branch.tip,
      entries: [],
      loose: [],
      changes: all.filter(({ path }) => !uncommitted.has(path)),
      astray: rewritten.map(({ path }) => path),
    };
  }
  const files = (seen?.files ?? []).filter(
    ({ entry, committed, sealed, unfit }) => entry !== committed && !sealed && !unfit,
  );
  const isLoose = ({ path, committed }: (typeof files)[number]) =>
    !committed && !(changed.has(path) && isCopied(join(rootOf(place), path)));
  const loose = new Set(files.filter(isLoose).map(({ path }) => path));
  const isReport = matcher(rootOf(place), place.reports ?? []);
  const unreal = new Set(seen?.files.filter(({ sealed, unfit }) => sealed || unfit).map(({ path }) => path));
  return {
    commit: seen?.head,
    entries: files.filter(({ path }) => !loose.has(path)).map(({ path, entry }) => [path, entry]),
    loose: [...loose].filter((path) => !isReport(path)),
    changes: [...all, ...rewritten].filter(({ path }) => !unreal.has(path)),
    astray: [...changed].filter((path) => unreal.has(path) && roleByName(path)),
  };
}

export class Contents {
  constructor(
    private readonly place: InRepository,
    private readonly state: WorkState,
    private readonly tests: TestChange[],
    /** Ignored files of the worker's that would act on the tests. */
    private readonly planted: string[],
  ) {}

  readonly #git = (args: string[], input?: string) =>
    git(this.place.repository, args, { ...objectsOf(this.place), input });

  async of(code: Age, tests: Age): Promise<Content> {
    const { place, state } = this;
    const back = await this.#putBack(code, tests);
    const entries = [...state.entries, ...back];
    const { tree, commit } = await this.#commitWith(entries);
    const artifacts = await this.#ignoredArtifacts();
    const isBack = new Set(back.map(([path]) => path));
    const brought = listFiles(rootOf(place), [
      ...state.loose.filter((path) => !isBack.has(path)),
      ...(code === "new" ? artifacts : []),
    ]);
    return {
      tree,
      // In a shared checkout the work is uncommitted, and a check may count on that.
      head: place.worktree ? commit : (state.commit ?? commit),
      brought: brought.filter(({ path }) => !this.planted.includes(path)),
      withheld: hasSetup(place) ? [] : [...this.planted, ...(code === "old" ? artifacts : [])],
    };
  }

  async #putBack(code: Age, tests: Age): Promise<[string, Entry][]> {
    const testAt = new Map(this.tests.map((test) => [test.path, test]));
    const entries: [string, Entry][] = [];
    for (const { path, from } of this.state.changes) {
      const test = testAt.get(path);
      const mixed = code === tests ? undefined : code === "new" ? test?.text : test?.reversed;
      const isOld = test ? tests === "old" && !(test.stays && code === "new") : code === "old";
      if (mixed !== undefined)
        entries.push([path, `${PLAIN_FILE} ${await this.#git(["hash-object", "-w", "--stdin"], mixed)}`]);
      else if (isOld) entries.push([path, from]);
    }
    return entries;
  }

  /** A new one lies among the ledger's objects alone, and no branch ever holds it. */
  async #commitWith(entries: [string, Entry][]): Promise<Point> {
    const { commit } = this.state;
    if (commit && entries.length === 0)
      return { commit, tree: await this.#git(["rev-parse", `${commit}^{tree}`]) };
    return amend(this.place.repository, commit, entries, objectsOf(this.place));
  }

  /** A named artifact is part of the work even where git ignores it. That lets in no patched runner. */
  async #ignoredArtifacts(): Promise<string[]> {
    const { place } = this;
    const root = rootOf(place);
    const named = place.artifacts
      .map((path) => relative(root, resolve(place.cwd, path)) || ".")
      .filter((path) => !holds("..", path));
    if (named.length === 0) return [];
    const listed = await git(root, [
      "ls-files",
      "-z",
      "--others",
      "--ignored",
      "--exclude-standard",
      "--",
      ...named.map((path) => `:(literal)${path}`),
    ]);
    return fields(listed).filter(
      (path) => !isTaskyardsOwn(place, root, path) && (named.includes(path) || roleByName(path) !== "runner"),
    );
  }
}
