import { useRef, useState } from "preact/hooks";
import type { ShownTask } from "../../../../features/control/page/task.ts";
import { Notice } from "../parts/basics.tsx";

/** A plan's evidence is the tip of its branch, and it changes too when a task joins it. */
function editionOf({ task }: ShownTask): string {
  const size = Object.values(task.counts ?? {}).reduce((sum, count) => sum + count, 0);
  return `${task.run} ${task.evidence?.digest} ${size}`;
}

/**
 * Live updates must not slip newer work under the eyes of somebody who is judging a run. So once an ended
 * run has been shown, the page stays with it, and with its evidence, until `moveOn`. So with a completed plan.
 */
export function useSeen(latest: ShownTask): [seen: ShownTask, moveOn: () => void] {
  const [left, setLeft] = useState("");
  const seen = useRef(latest);
  const { run, state, evidence, group } = seen.current.task;
  const shown = editionOf(seen.current);
  const hasNothingToJudge =
    group === "plan"
      ? state !== "completed"
      : run === 0 || (latest.task.run === run && evidence?.digest === undefined);
  if (shown === left || state === "in-progress" || hasNothingToJudge || editionOf(latest) === shown)
    seen.current = latest;
  // Leave is given for one step.
  if (left && editionOf(seen.current) !== left) setLeft("");
  return [seen.current, () => setLeft(shown)];
}

function newsOf({ task: seen }: ShownTask, { task: latest }: ShownTask): [news: string, offer: string] {
  if (seen.group) return ["The plan has changed since you opened this.", "Show it as it is now"];
  if (latest.run === seen.run)
    return ["The evidence has been gathered again since you opened this.", "Show the new evidence"];
  return [
    `You are looking at run ${seen.run}, and the task is now at run ${latest.run}.`,
    `Show run ${latest.run}`,
  ];
}

export function Outdated({ seen, latest, moveOn }: { seen: ShownTask; latest: ShownTask; moveOn(): void }) {
  const [news, offer] = newsOf(seen, latest);
  return (
    <Notice>
      {news}{" "}
      <button type="button" class="link" onClick={moveOn}>
        {offer}
      </button>
    </Notice>
  );
}
