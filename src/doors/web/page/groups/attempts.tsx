// A task's attempts side by side, and below them the diff of the chosen one.
import { useState } from "preact/hooks";
import type { AttemptView } from "../../../../core/plan/view.ts";
import type { ShownTask } from "../../../../features/control/page/task.ts";
import { ChangesView } from "../diff/changes.tsx";
import { Counts } from "../diff/file.tsx";
import { useData } from "../lib/api.ts";
import { useSyncedDrafts } from "../lib/drafts.ts";
import { dollars, duration, plural } from "../lib/format.ts";
import { linkToTask } from "../lib/route.ts";
import { Await, Facts, Notice, Panel, Text } from "../parts/basics.tsx";
import { Badge, EvidenceBadge, ReviewBadge, State } from "../parts/state.tsx";
import { ActionDialog, type Asking } from "../task/action-dialog.tsx";
import { useOutcome } from "../task/outcome.tsx";
import { Asked, Troubles } from "../task/review.tsx";
import { Outdated, useSeen } from "../task/seen.tsx";
import type { TabProps } from "../task/tab.ts";

interface Props {
  attempt: AttemptView;
  winner?: string;
  isShown: boolean;
  onShow(): void;
}

function Outcome({ shownTask: { task, version } }: { shownTask: ShownTask }) {
  const { data } = useOutcome(task.uuid, task.run, version);
  const reservations = [
    ...(task.evidence?.problems ?? []),
    ...(task.evidence?.doubts ?? []).map(
      ({ text, waived }) => `${waived ? "Waived doubt" : "Doubt"}: ${text}`,
    ),
    ...(data?.unfinished ?? []).map((text) => `Unfinished: ${text}`),
  ];
  return (
    <>
      {reservations.length > 0 && (
        <Notice>
          <Text text={reservations.join("\n")} />
        </Notice>
      )}
      {data?.text && (
        <div>
          <h3 class="muted">{data.is_workers ? "What the worker says" : "What happened"}</h3>
          <Text text={data.text} />
        </div>
      )}
    </>
  );
}

/** Its diff is drawn from here too, so that it stays with the run and the evidence that Accept would name. */
function Attempt({ latest, attempt, winner, isShown, onShow }: Props & { latest: ShownTask }) {
  const [shownTask, moveOn] = useSeen(latest);
  const [asking, setAsking] = useState<Asking>();
  const { task, phase, offers, has_ended, version } = shownTask;
  const { diff, usage, time_s } = attempt;
  const hasDiff = has_ended && task.run > 0;
  // Only the attempt whose diff is on the page.
  const mayAccept = isShown && !winner && shownTask === latest && offers.includes("accept");
  useSyncedDrafts(task.uuid, version);
  return (
    <>
      <div class="attempt">
        <Panel
          title={<a href={linkToTask(task.id)}>{task.id}</a>}
          beside={
            <span class="row">
              {task.id === winner && <Badge look={["Winner", "check", "good"]} />}
              <State state={task.merged ? "merged" : phase} />
            </span>
          }
        >
          <Facts
            rows={[
              ["Backend", [task.backend, task.model].filter(Boolean).join(" · ")],
              ["Evidence", task.evidence && <EvidenceBadge evidence={task.evidence} />],
              ["Review", task.review?.run === task.run && <ReviewBadge verdict={task.review.verdict} />],
              [
                "Change",
                diff && (
                  <>
                    {plural(diff.files, "file")} <Counts {...diff} />
                  </>
                ),
              ],
              ["Cost", usage?.cost_usd !== undefined && dollars(usage.cost_usd)],
              ["Time", task.run > 0 && `${duration(time_s * 1000)}, ${plural(task.run, "run")}`],
              ["Waits for", task.blocked_by.join(", ")],
            ]}
          />
          <div class="stack padded">
            {hasDiff && <Outcome shownTask={shownTask} />}
            {shownTask !== latest && <Outdated seen={shownTask} latest={latest} moveOn={moveOn} />}
          </div>
          <footer class="padded">
            {hasDiff && (
              <button type="button" class="button" aria-pressed={isShown} onClick={onShow}>
                Show its diff
              </button>
            )}
            {mayAccept && (
              <button
                type="button"
                class="button primary"
                onClick={() => setAsking({ offer: "accept", task, moveOn })}
              >
                Accept {task.id}
              </button>
            )}
          </footer>
        </Panel>
        {asking && <ActionDialog {...asking} onClose={() => setAsking(undefined)} />}
      </div>
      {isShown && hasDiff && (
        <div class="stack attempt-diff">
          <h2 class="muted">The diff of {task.id}</h2>
          <ChangesView task={task} version={version} canComment={false} />
        </div>
      )}
    </>
  );
}

function LoadedAttempt(props: Props) {
  const loaded = useData<ShownTask>(`tasks/${props.attempt.id}`, { live: true });
  return <Await loaded={loaded}>{(latest) => <Attempt latest={latest} {...props} />}</Await>;
}

export function AttemptsTab({ shownTask }: TabProps) {
  const { attempts = [], winner } = shownTask.task;
  const [chosen, setChosen] = useState<string>();
  const shown = chosen ?? winner ?? attempts[0]?.id;
  return (
    <>
      <Troubles shownTask={shownTask} />
      <Asked shownTask={{ ...shownTask, has_ended: true }} />
      <div class="attempts">
        {attempts.map((attempt) => (
          <LoadedAttempt
            key={attempt.id}
            attempt={attempt}
            winner={winner}
            isShown={attempt.id === shown}
            onShow={() => setChosen(attempt.id)}
          />
        ))}
      </div>
    </>
  );
}
