// A checkout that no worker has touched, for the cross-check, merge trials, hooks, reviewers and `init`.
// It is no linked worktree: its commands get a git directory of their own, which our git never reads.

import { existsSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { relative } from "../../core/paths.ts";
import type { CheckFact } from "../../core/verdict/evidence.ts";
import { git, quoted, terminated, together, tryGit } from "../git.ts";
import { gitDirectories, isObjectId } from "../git-files.ts";
import { encloseScratch, requireInside } from "../sandbox/enclose.ts";
import { GITLINK } from "../status.ts";
import { type InRepository, rootOf, type Shell } from "../workplace.ts";
import { makeFolderIn, removeTree, type Supply, statIfPresent } from "./files.ts";
import { copyIndex, refsOf, writePrivateGit } from "./private-git.ts";
import { runSetupCommands } from "./setup.ts";
import { confirmResult, findResult, keepResult, listCheckout, setupKey } from "./setup-result.ts";
import { takeSlot } from "./slots.ts";
import { widenToMatch } from "./sparse.ts";
import { cloneSubmodules, fillSubmodules } from "./submodules.ts";
import { SuppliedFiles } from "./supplied.ts";
import { type TrackedFile, trackedFiles } from "./tracked.ts";
import { filesToBorrow, filesToCopy } from "./untracked.ts";

/** A smaller checkout is made again in no time, and is not worth keeping. */
const KEPT_FILES_MIN = 2000;

/** Our index is one plain file, and believes nothing but each file's own times. */
const SETTINGS = [
  "core.bare=false",
  "core.splitIndex=false",
  "core.untrackedCache=false",
  "core.fsmonitor=",
  "core.ignoreStat=false",
  "core.trustCtime=true",
  "core.checkStat=default",
  "index.sparse=false",
];

export interface ScratchOptions {
  /** Only the tracked files: no `copy`, no `setup`, nothing borrowed. */
  bare?: boolean;
  /** In place of the task's own. */
  setup?: string[];
}

export interface LoadOptions {
  /** The commit that is HEAD there. By default the content itself, or for a tree the HEAD of the task's checkout. */
  head?: string;
  /** Folders with an `objects` folder that the content needs, beside the repository's and the ledger's. */
  objects?: string[];
}

export class ScratchCheckout {
  readonly root: string;
  /** The task's directory in it. */
  readonly cwd: string;
  readonly #index: string;
  readonly #supplied: SuppliedFiles;
  #tracked?: TrackedFile[];
  #objects: string[] = [];

  constructor(
    private readonly place: InRepository,
    private readonly shell: Shell,
    private readonly options: ScratchOptions,
    folder: string,
  ) {
    this.root = join(folder, "files", basename(place.repository));
    this.cwd = join(this.root, relative(rootOf(place), place.cwd));
    this.#index = join(folder, "index");
    this.#supplied = new SuppliedFiles(this.root, folder);
  }

  /** Through the user's git directory, so that filters, LFS and sparse patterns work as they do there. */
  readonly #git = (args: string[], input?: string, index = this.#index) =>
    git(this.root, args, {
      input,
      settings: SETTINGS,
      env: {
        GIT_DIR: gitDirectories(this.place.repository).own,
        GIT_WORK_TREE: this.root,
        GIT_INDEX_FILE: index,
        GIT_ALTERNATE_OBJECT_DIRECTORIES: this.#alternates(),
      },
    });

  #alternates(): string {
    const stores = this.#objects.map((folder) => join(folder, "objects"));
    return stores.filter(existsSync).map(quoted).join(delimiter);
  }

  /** Puts a commit or a tree there, in place of all that was there. Returns the `setup` command that failed, if one did. */
  async load(content: string, { head, objects = [] }: LoadOptions = {}): Promise<CheckFact | undefined> {
    const { place, root, cwd, shell } = this;
    this.#objects = [place.ledger, ...objects];
    encloseScratch(place, root, this.#objects);
    const { bare, setup = place.worktree?.setup ?? [] } = this.options;
    const [tracked, commit, refs, borrowed] = await together([
      this.#checkOut(content),
      head && isObjectId(head) ? head : this.#headFor(head ?? content),
      refsOf(place.repository),
      bare || setup.length ? undefined : filesToBorrow(place),
    ]);

    const fill = async (...supplies: Supply[]) => {
      this.#supplied.sweep(tracked, supplies);
      await fillSubmodules(root, tracked, [...new Set([place.repository, rootOf(place)])]);
      this.#giveGitDirectory(commit, refs);
      await cloneSubmodules(place, root, tracked);
      const copied = await this.#supplied.copy(supplies);
      makeFolderIn(root, cwd);
      requireInside(place, root, cwd);
      return copied.at(-1) ?? [];
    };
    if (bare) return void (await fill());
    const named = await filesToCopy(place);
    if (borrowed) return void (await fill(named, borrowed));

    const key = setupKey(place, setup, tracked, named);
    const result = key && findResult(place, key, root);
    if (result && confirmResult(result, await fill(named, result))) return undefined;
    await fill(named);
    const before = key ? listCheckout(root) : [];
    const failed = await runSetupCommands(place, setup, cwd, shell);
    const kept = key && !failed && (await keepResult(place, key, root, before, "this task"));
    if (kept) await this.#supplied.adopt(kept);
    return failed;
  }

  /** The tracked files as they are now, and those that a command staged. The tree is stored in the repository. */
  async writeTree(): Promise<string> {
    const staged = await trackedFiles((args) => this.#git(args, undefined, join(this.root, ".git", "index")));
    const paths = [...(this.#tracked ?? []), ...staged]
      .filter(({ path, mode, isLeftOut }) => mode !== GITLINK && !isLeftOut && !this.#supplied.has(path))
      .map(({ path }) => path);
    await this.#git(["update-index", "--add", "--remove", "-z", "--stdin"], terminated([...new Set(paths)]));
    return this.#git(["write-tree"]);
  }

  /** Clears away what commands added, such as a hidden check's tests. False if it is not worth keeping. */
  putAway(): boolean {
    if (!this.#tracked || this.#tracked.length + this.#supplied.count < KEPT_FILES_MIN) return false;
    this.#supplied.save(this.#tracked);
    return true;
  }

  async #headFor(content: string): Promise<string> {
    const { place } = this;
    const options = { env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: this.#alternates() } };
    for (const name of [content, place.worktree ? `refs/heads/${place.worktree.branch}` : "HEAD"]) {
      const found = await tryGit(place.repository, ["rev-parse", "--verify", `${name}^{commit}`], options);
      if (found.code === 0) return found.output.trim();
    }
    throw new Error(`${place.repository} has no commit for a checkout to stand on. Commit first.`);
  }

  async #checkOut(content: string): Promise<TrackedFile[]> {
    const readTree = () => this.#git(["read-tree", "--reset", "-u", "--no-recurse-submodules", content]);
    this.#tracked = undefined;
    const isThere = existsSync(this.#index) && statIfPresent(this.root)?.isDirectory();
    // Git fails on a folder that a check made read-only, for one.
    if (!isThere || (await readTree().catch(() => undefined)) === undefined) {
      removeTree(this.#index);
      this.#supplied.startEmpty();
      await readTree();
    }
    const tracked = await trackedFiles(this.#git);
    await widenToMatch(rootOf(this.place), tracked, this.#git);
    this.#tracked = tracked;
    return tracked;
  }

  #giveGitDirectory(head: string, refs: string): void {
    const { root } = this;
    const directory = join(root, ".git");
    writePrivateGit(directory, { source: this.place.repository, root, head, refs, objects: this.#objects });
    copyIndex(this.#index, join(directory, "index"));
  }
}

/** The checkout is empty until `use` calls `load`. Afterwards nothing that ran in it is left. */
export async function withScratchCheckout<T>(
  place: InRepository,
  shell: Shell,
  options: ScratchOptions,
  use: (checkout: ScratchCheckout) => Promise<T>,
): Promise<T> {
  const slot = takeSlot(place.home, place.repository, options.bare ?? false, place.sandbox !== undefined);
  let keep = false;
  try {
    const checkout = new ScratchCheckout(place, shell, options, slot.folder);
    const result = await use(checkout);
    keep = attempt(() => checkout.putAway());
    return result;
  } finally {
    slot.release(keep);
  }
}

/** A checkout that cannot be put away is removed. */
function attempt(putAway: () => boolean): boolean {
  try {
    return putAway();
  } catch {
    return false;
  }
}
