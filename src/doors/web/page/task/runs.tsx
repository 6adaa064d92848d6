import type { PromptAndStderr, ShownTask } from "../../../../features/control/page/task.ts";
import { taskPath, useData } from "../lib/api.ts";
import { dollars, duration } from "../lib/format.ts";
import { linkToTask } from "../lib/route.ts";
import { Await, Empty, Fold, Notice, Panel, Text, useFirst, When } from "../parts/basics.tsx";
import { State } from "../parts/state.tsx";
import { Events } from "./events.tsx";
import { Reason, RunOutcome } from "./outcome.tsx";
import type { TabProps } from "./tab.ts";

type Run = ShownTask["runs"][number];

const gistOf = ({ worker, backend, cause, started_at, ended_at, usage }: Run) =>
  [
    worker ?? backend,
    cause,
    ended_at && duration(Date.parse(ended_at) - Date.parse(started_at)),
    usage?.cost_usd !== undefined && dollars(usage.cost_usd),
  ]
    .filter(Boolean)
    .join(" · ");

function RunList({ shownTask: { task, runs }, chosen }: { shownTask: ShownTask; chosen: Run }) {
  const [shown, more] = useFirst(runs.toReversed(), "runs");
  return (
    <Panel title="Runs">
      <ul class="rows">
        {shown.map((run) => (
          <li key={run.n}>
            <a
              class="pick"
              href={linkToTask(task.id, { tab: "runs", run: run.n })}
              aria-current={run === chosen}
              data-stop
            >
              <strong>Run {run.n}</strong>
              <State state={run.outcome ?? "in-progress"} />
              <span class="muted">{gistOf(run)}</span>
              <span class="muted">
                <When at={run.started_at} />
              </span>
            </a>
          </li>
        ))}
      </ul>
      {more}
    </Panel>
  );
}

function RunPrompt({ uuid, run }: { uuid: string; run: Run }) {
  const loaded = useData<PromptAndStderr>(taskPath(uuid, "backstage", { run: run.n }), {
    version: run.outcome,
  });
  return (
    <Await loaded={loaded}>
      {({ prompt, brief, stderr }) =>
        Boolean(prompt || stderr) && (
          <Panel title={`What run ${run.n} was told`}>
            <Text text={prompt ?? ""} />
            {Object.entries({ "The brief that came with it": brief, "The end of its stderr": stderr }).map(
              ([title, text]) =>
                text && (
                  <Fold key={title} title={title}>
                    <Text text={text} code />
                  </Fold>
                ),
            )}
          </Panel>
        )
      }
    </Await>
  );
}

export function RunsTab({ shownTask, query }: TabProps) {
  const { task, runs, version } = shownTask;
  const run = runs.find(({ n }) => String(n) === query.run) ?? runs.at(-1);
  if (!run) return <Empty title="This task has not run" />;
  return (
    <div class="columns list-first">
      <RunList shownTask={shownTask} chosen={run} />
      <div class="stack" key={run.n}>
        {run.reason && (
          <Notice>
            <Reason {...run} />
          </Notice>
        )}
        <RunPrompt uuid={task.uuid} run={run} />
        <Events uuid={task.uuid} run={run.n} isLive={!run.outcome} />
        {run.outcome && <RunOutcome uuid={task.uuid} run={run.n} version={version} />}
      </div>
    </div>
  );
}
