import { useRef, useState } from "preact/hooks";
import type { Inbox } from "../../../../features/control/page/inbox.ts";
import type { ShownTask } from "../../../../features/control/page/task.ts";
import { useData } from "../lib/api.ts";
import { useSyncedDrafts } from "../lib/drafts.ts";
import { linkToTask, type Route, useTitle } from "../lib/route.ts";
import { Await, When } from "../parts/basics.tsx";
import { groupText } from "../parts/cards.tsx";
import { Icon } from "../parts/icon.tsx";
import { lazy } from "../parts/lazy.tsx";
import { Badge, State } from "../parts/state.tsx";
import { ActionDialog, type Asking } from "./action-dialog.tsx";
import { Actions } from "./actions.tsx";
import { ArtifactsTab } from "./artifacts.tsx";
import { BriefTab, HistoryTab } from "./record.tsx";
import { ReviewTab } from "./review.tsx";
import { RunsTab } from "./runs.tsx";
import { Outdated, useSeen } from "./seen.tsx";

const RECORD_TABS = [
  { tab: "brief", name: "Brief", Body: BriefTab },
  { tab: "history", name: "History", Body: HistoryTab },
] as const;

const TABS = [
  { tab: undefined, name: "Review", Body: ReviewTab },
  { tab: "runs", name: "Runs", Body: RunsTab },
  { tab: "artifacts", name: "Artifacts", Body: ArtifactsTab },
  ...RECORD_TABS,
] as const;

const PlanTab = lazy(async () => (await import("../groups/plan.tsx")).PlanTab);
const AttemptsTab = lazy(async () => (await import("../groups/attempts.tsx")).AttemptsTab);

/** These have no runs or artifacts of their own. */
const TABS_OF_GROUPS = {
  plan: [{ tab: undefined, name: "Plan", Body: PlanTab }, ...RECORD_TABS],
  attempts: [{ tab: undefined, name: "Attempts", Body: AttemptsTab }, ...RECORD_TABS],
} as const;

/** A task that has been dealt with leaves the list, and the next one then stands in its place. */
function useNextNeedy(inbox: Inbox | undefined, id: string): string | undefined {
  const ids = inbox?.order.map((task) => task.id) ?? [];
  const following = useRef<string[]>([]);
  if (ids.includes(id)) following.current = ids.slice(ids.indexOf(id) + 1);
  const stillNeedy = new Set(ids);
  return following.current.find((other) => stillNeedy.has(other)) ?? ids.find((other) => other !== id);
}

const Title = ({ shownTask: { task, phase, submitted } }: { shownTask: ShownTask }) => (
  <header class="task-title">
    <h1>{task.summary || task.id}</h1>
    <p>
      <State state={phase} />
      {task.merged && <Badge look={["Merged", "check", "good"]} />}
      {task.busy && <Badge look={[`A ${task.busy} is going on`, "spin", "busy"]} />}
      {task.cancel_requested && <Badge look={["Stopping", "spin", "warn"]} />}
      <code>{task.id}</code>
      <span>{groupText(task) ?? (task.run > 0 ? `run ${task.run}` : "not run yet")}</span>
      <span>
        from {submitted.by}, <When at={submitted.at} />
      </span>
    </p>
  </header>
);

function Task({ latest, route, inbox }: { latest: ShownTask; route: Route; inbox?: Inbox }) {
  const [shownTask, moveOn] = useSeen(latest);
  const [asking, setAsking] = useState<Asking>();
  const { task } = shownTask;
  const tabs = task.group ? TABS_OF_GROUPS[task.group] : TABS;
  const { Body } = tabs.find(({ tab }) => tab === route.query.tab) ?? tabs[0];
  const next = useNextNeedy(inbox, task.id);
  const hasDrafts = useSyncedDrafts(task.uuid, shownTask.version);
  return (
    <>
      <div class="heading">
        <Title shownTask={shownTask} />
        {next && (
          <a class="button quiet" href={linkToTask(next)} aria-keyshortcuts="n" title={`${next} (n)`}>
            Next <Icon name="chevron" />
          </a>
        )}
      </div>
      <div class="task-bar">
        <nav class="tabs" aria-label="Parts of the task">
          {tabs.map((each) => (
            <a
              key={each.name}
              href={linkToTask(task.id, { tab: each.tab })}
              aria-current={each.Body === Body}
            >
              {each.name}
            </a>
          ))}
        </nav>
        {shownTask === latest ? (
          <Actions shownTask={shownTask} onChoose={(offer) => setAsking({ offer, task, moveOn })} />
        ) : (
          <Outdated seen={shownTask} latest={latest} moveOn={moveOn} />
        )}
      </div>
      {hasDrafts && <Body shownTask={shownTask} query={route.query} />}
      {asking && <ActionDialog {...asking} onClose={() => setAsking(undefined)} />}
    </>
  );
}

export function TaskPage({ route, inbox }: { route: Route; inbox?: Inbox }) {
  useTitle(route.id ?? "");
  const loaded = useData<ShownTask>(`tasks/${route.id}`, { live: true });
  return <Await loaded={loaded}>{(latest) => <Task latest={latest} route={route} inbox={inbox} />}</Await>;
}
