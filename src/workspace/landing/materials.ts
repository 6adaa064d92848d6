// All that building a stack on a branch needs to know.
import type { MergeFailure } from "../../core/landing/ending.ts";
import { messageOf } from "../../core/refusal.ts";
import { type Delta, deltasOf } from "../changes/delta.ts";
import { findLanded, findLandedTogether } from "../changes/landed.ts";
import { together } from "../git.ts";
import type { InWorktree, Shell } from "../workplace.ts";
import { blocked, type Candidate, type Landable } from "./candidate.ts";
import { checkMessages, type Messages } from "./messages.ts";
import { commitMaker } from "./signing.ts";
import type { Materials } from "./stack.ts";

export function worksOf(candidates: Candidate[]): Landable[] {
  // A task that was itself asked to land may have been given a message.
  const all = [
    ...candidates.flatMap(({ dependencies }) => dependencies),
    ...candidates.map(({ work }) => work),
  ];
  return [...new Map(all.map((work) => [work.commit, work])).values()];
}

/** One task whose commit is lost must not hold up the rest, so each that cannot be read gets its own error. */
async function readDeltas(root: string, works: Landable[], tip: string) {
  const unreadable = new Map<string, MergeFailure>();
  const deltas = await deltasOf(root, works, tip).catch(async () => {
    const found = new Map<string, Delta[]>();
    for (const work of works) {
      await deltasOf(root, [work], tip).then(
        (own) => found.set(work.commit, own.get(work.commit) ?? []),
        (error) =>
          unreadable.set(work.commit, blocked(`The work of ${work.id} cannot be read: ${messageOf(error)}`)),
      );
    }
    return found;
  });
  return { deltas, unreadable };
}

/** What there is to land, and what the branch holds already, in whichever way that came there. */
export async function compareWithBranch(root: string, candidates: Candidate[], tip: string) {
  const { deltas, unreadable } = await readDeltas(root, worksOf(candidates), tip);
  const landed = await findLanded(root, [...deltas.values()].flat(), tip);
  // A branch that the base holds already has no commit left to land.
  for (const [commit, some] of deltas) if (!some.length) landed.set(commit, commit);
  for (const { work, dependencies } of candidates) {
    const lacking = dependencies.map(({ commit }) => commit).filter((commit) => !landed.has(commit));
    const own = deltas.get(work.commit)?.at(-1);
    if (!own || !lacking.length) continue;
    for (const [origin, commit] of await findLandedTogether(root, own, lacking, tip))
      landed.set(origin, commit);
  }
  return { deltas, unreadable, landed };
}

/** `known` are messages that the hook has seen already. */
export async function gatherMaterials(
  place: InWorktree,
  candidates: Candidate[],
  tip: string,
  shell: Shell,
  known?: Messages,
): Promise<Materials> {
  const root = place.repository;
  const [{ deltas, unreadable, landed }, makeCommit] = await together([
    compareWithBranch(root, candidates, tip),
    commitMaker(root),
  ]);
  const adds = ({ commit, isBranch }: Landable) =>
    !isBranch && !landed.has(commit) && deltas.get(commit)?.some(({ from, to }) => from.tree !== to.tree);
  const messages = known ?? (await checkMessages(place, worksOf(candidates).filter(adds), tip, shell));
  return { root, deltas, unreadable, landed, messages, makeCommit };
}
