import type { Point } from "../changes/history.ts";
import { withScratchCheckout } from "../checkout/scratch.ts";
import type { InRepository, Shell } from "../workplace.ts";
import { type CleanTrial, reusing, runIn } from "./clean.ts";

/**
 * The task's checks on a commit, as for a merge. A pass for the same content stands in for them, but not for hidden
 * ones, whose tests come from elsewhere.
 */
export function checkClean(
  place: InRepository,
  shell: Shell,
  { commit, tree }: Point,
  { isHidden = false } = {},
): Promise<CleanTrial> {
  const content = { tree, head: commit };
  const run = () =>
    withScratchCheckout(place, shell, {}, (checkout) => runIn(checkout, place, shell, content, { isHidden }));
  return isHidden ? run() : reusing(place, shell, content, {}, run);
}
