// A plan's first tab: how far it is, what needs you, what has landed, and all that its branch adds.
import type { Standing } from "../../../../core/plan/standing.ts";
import type { Plan } from "../../../../features/control/page/plan.ts";
import { ChangesView } from "../diff/changes.tsx";
import { taskPath, useData } from "../lib/api.ts";
import { dollars, number, plural } from "../lib/format.ts";
import { Await, Panel } from "../parts/basics.tsx";
import { lazy } from "../parts/lazy.tsx";
import { Badge, type Look } from "../parts/state.tsx";
import { About, Troubles } from "../task/review.tsx";
import type { TabProps } from "../task/tab.ts";
import { Entry, Report } from "./report.tsx";

const GraphPanel = lazy(async () => (await import("../views/graph.tsx")).GraphPanel);

/** In the order of the bar. */
const STANDINGS: Record<Standing, Look> = {
  done: ["landed", "check", "good"],
  working: ["under way", "spin", "busy"],
  needy: ["for you", "eye", "review"],
  stranded: ["stranded", "warning", "bad"],
  held: ["held", "pause", "warn"],
  waiting: ["waiting for a slot", "clock", "plain"],
  queued: ["queued", "clock", "plain"],
  discarded: ["discarded", "trash", "plain"],
};

function Progress({
  progress,
  shownTask: { task, terms },
}: Pick<Plan, "progress"> & Pick<TabProps, "shownTask">) {
  const parts = Object.entries(STANDINGS)
    .map(([standing, look]) => ({ look, count: progress[standing as Standing] ?? 0 }))
    .filter(({ count }) => count > 0);
  const wanted = parts.reduce((sum, { count }) => sum + count, 0) - (progress.discarded ?? 0);
  const spent = task.usage?.cost_usd;
  const budget = terms?.max_cost_usd ? ` of ${dollars(terms.max_cost_usd)}` : "";
  return (
    <Panel
      title={`${number(progress.done ?? 0)} of ${plural(wanted, "task")} landed`}
      beside={spent !== undefined && <span class="muted">{`${dollars(spent)}${budget} spent`}</span>}
    >
      <div class="stack padded progress">
        <div class="shares">
          {parts.map(({ look: [label, , tone], count }) => (
            <span key={label} class={tone} style={{ flexGrow: count }} />
          ))}
        </div>
        <div class="row">
          {parts.map(({ look: [label, icon, tone], count }) => (
            <Badge key={label} look={[`${number(count)} ${label}`, icon, tone]} />
          ))}
        </div>
      </div>
    </Panel>
  );
}

const MergeQueue = ({ merge_queue: queue }: Pick<Plan, "merge_queue">) => (
  <Panel title="Merge queue">
    <ol class="rows">
      {queue.map(({ error, ...task }) => (
        <Entry key={task.id} {...task} lines={[error]} />
      ))}
      {queue.length === 0 && <li class="padded muted">No accepted work waits to land.</li>}
    </ol>
  </Panel>
);

export function PlanTab({ shownTask }: TabProps) {
  const { task, version } = shownTask;
  const loaded = useData<Plan>(taskPath(task.uuid, "plan"), { live: true });
  return (
    <>
      <Troubles shownTask={shownTask} />
      <Await loaded={loaded}>
        {({ progress, graph, merge_queue, report, costs }) => (
          <>
            <Progress progress={progress} shownTask={shownTask} />
            <div class="columns">
              <div class="stack">
                <Report entries={report} />
              </div>
              <div class="stack">
                <About shownTask={shownTask} />
                <MergeQueue merge_queue={merge_queue} />
                <Panel title="Time and cost">
                  <ul class="padded">
                    {costs.map((line) => (
                      <li key={line}>{line}</li>
                    ))}
                  </ul>
                </Panel>
              </div>
            </div>
            {graph.edges.length > 0 && <GraphPanel title="Its tasks, in order" data={graph} />}
          </>
        )}
      </Await>
      <ChangesView task={task} version={version} canComment={false} />
    </>
  );
}
