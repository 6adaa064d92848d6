// The candidates are stacked and checked once, on the top. A red stack is halved until the culprit is alone,
// and the rest land. The branch only ever moves to a commit that passed.
import type { MergeFailure } from "../../core/landing/ending.ts";
import { listed } from "../../core/verdict/judge.ts";
import { type Point, readCommit } from "../changes/history.ts";
import { type Landed, writeReceipts } from "../changes/landed.ts";
import { compareCommits } from "../status.ts";
import type { InWorktree, Shell } from "../workplace.ts";
import type { Candidate } from "./candidate.ts";
import { gatherMaterials } from "./materials.ts";
import { buildStack, type Materials, type Stack } from "./stack.ts";
import { type Target, targetOf } from "./target.ts";
import { couldNotRun, type Red, redBase, redWork, Trials } from "./trials.ts";

/** How often in a row the branch may move under a merge. */
const ATTEMPTS_MAX = 3;

const halves = <T>(items: T[]): T[][] => {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
};

export class Batch {
  readonly failures = new Map<Candidate, MergeFailure>();
  readonly landed: Landed = new Map();
  readonly notices: string[] = [];
  readonly #target: Target;
  readonly #trials: Trials;
  /** The groups still to try, in turn. */
  readonly #groups: Candidate[][];
  /** For the tip that it was gathered at, or that we have moved it to. */
  #materials?: Materials & { tip: Point };
  #foreignMoves = 0;

  constructor(
    private readonly place: InWorktree,
    private readonly candidates: Candidate[],
    private readonly shell: Shell,
  ) {
    this.#target = targetOf(place, shell, this.notices);
    this.#trials = new Trials(shell);
    // A dependent has more dependencies than any of them has.
    this.#groups = [candidates.toSorted((a, b) => a.dependencies.length - b.dependencies.length)];
  }

  async run(): Promise<void> {
    for (let group = this.#groups.shift(); group; group = this.#groups.shift()) {
      this.shell.stopping?.throwIfAborted();
      if (group.length) await this.#tryGroup(group);
    }
  }

  async #atTip(): Promise<Materials & { tip: Point }> {
    const commit = await this.#target.tip();
    const known = this.#materials;
    if (known?.tip.commit === commit) return known;
    if (known && ++this.#foreignMoves >= ATTEMPTS_MAX)
      throw new Error(
        `${this.place.worktree.base} moved during each of ${ATTEMPTS_MAX} attempts. Merge again when it is quiet.`,
      );
    const materials = await gatherMaterials(this.place, this.candidates, commit, this.shell, known?.messages);
    if (!known) this.notices.push(...materials.messages.notices);
    for (const [origin, as] of materials.landed) this.landed.set(origin, as);
    const startsThere = [...materials.deltas.values()].flat().find(({ from }) => from.commit === commit);
    const tip = startsThere?.from ?? (await readCommit(materials.root, commit));
    this.#materials = { ...materials, landed: this.landed, tip };
    return this.#materials;
  }

  async #tryGroup(group: Candidate[]): Promise<void> {
    const materials = await this.#atTip();
    const { tip } = materials;
    const stack = await buildStack(materials, group, tip);
    for (const [candidate, failure] of stack.refused) this.failures.set(candidate, failure);
    this.#groups.push(stack.deferred);
    if (stack.top !== tip) {
      // The user's files are looked at before the checks, which may take long, and again after them.
      if (await this.#meetsUsersFiles(stack, tip)) return;
      const red = await this.#trials.ofStack(stack);
      if (red) return this.#findCulprit(stack, materials, red);
      if ((await this.#target.tip()) !== tip.commit) return this.#tryAgain(stack);
      if (await this.#meetsUsersFiles(stack, tip)) return;
    }
    this.shell.stopping?.throwIfAborted();
    const landing = new Map(stack.layers.flatMap((layer) => [...layer.landing]));
    await writeReceipts(materials.root, landing);
    if (stack.top !== tip && !(await this.#target.move(tip.commit, stack.top.commit)))
      return this.#tryAgain(stack);
    for (const [origin, commit] of landing) this.landed.set(origin, commit);
    materials.tip = stack.top;
    this.#foreignMoves = 0;
  }

  #tryAgain({ layers }: Stack): void {
    this.#groups.unshift(layers.map(({ candidate }) => candidate).filter((one) => !this.failures.has(one)));
  }

  async #meetsUsersFiles(stack: Stack, tip: Point): Promise<boolean> {
    const found = await this.#target.obstacles(tip.commit, stack.top.commit);
    if (!found) return false;
    const overlap = (a: string, b: string) => `${a}/`.startsWith(`${b}/`) || b.startsWith(`${a}/`);
    for (const { candidate, bottom, top } of stack.layers) {
      const changes = await compareCommits(this.place.repository, bottom.commit, top.commit);
      const paths = found.paths.filter((path) => changes.some((change) => overlap(change.path, path)));
      if (!paths.length) continue;
      const error = `The merge would overwrite uncommitted files in ${found.checkout}: ${listed(paths)}. Commit, stash or move them, and merge again.`;
      this.failures.set(candidate, { ok: false, code: "merge_conflict", error, fault: "checkout" });
    }
    this.#tryAgain(stack);
    return true;
  }

  async #findCulprit(
    { layers }: Stack,
    { deltas, tip }: Materials & { tip: Point },
    red: Red,
  ): Promise<void> {
    const suspects = layers.filter(({ works }) => works.length).map(({ candidate }) => candidate);
    const isAlone = suspects.length === 1;
    // A base that is known to be red explains them all, and halving would only find that out for each.
    for (const suspect of isAlone || this.#trials.hasFailedOn(red, tip) ? suspects : []) {
      const { place, commit } = suspect.work;
      const start = deltas.get(commit)?.[0]?.from ?? tip;
      const isConcerned = isAlone || place[red.kind]?.includes(red.fact.command);
      const isBase = isConcerned && !couldNotRun(red) && (await this.#trials.isBaseAtFault(red, start, tip));
      if (isBase) this.failures.set(suspect, redBase(red, place.worktree.base));
      else if (isAlone) this.failures.set(suspect, couldNotRun(red) ?? redWork(red, place));
    }
    const left = suspects.filter((suspect) => !this.failures.has(suspect));
    // Once the cause is found, all the rest are likely to pass together.
    if (left.length < suspects.length) this.#groups.unshift([...left, ...this.#groups.splice(0).flat()]);
    else this.#groups.unshift(...halves(suspects));
  }
}
