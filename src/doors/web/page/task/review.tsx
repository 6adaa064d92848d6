// The first tab: all that a verdict rests on, on one page.

import { useState } from "preact/hooks";
import type { ShownTask } from "../../../../features/control/page/task.ts";
import { dollars, number, plural } from "../lib/format.ts";
import { linkTo, linkToTask } from "../lib/route.ts";
import { Facts, Fold, Notice, Panel, type Parent, Text, When } from "../parts/basics.tsx";
import { lazy } from "../parts/lazy.tsx";
import { State } from "../parts/state.tsx";
import { Events } from "./events.tsx";
import { OutcomeView, Reason, useOutcome } from "./outcome.tsx";
import { Question } from "./question.tsx";
import type { TabProps } from "./tab.ts";

const ChangesView = lazy(async () => (await import("../diff/changes.tsx")).ChangesView);

const ChangesOfRuns = lazy(async () => (await import("../diff/changes.tsx")).ChangesOfRuns);

const links = (tasks: ShownTask["depends_on"]) =>
  tasks.length > 0 &&
  tasks.map(({ id, state }) => (
    <span key={id} class="related">
      <a href={linkToTask(id)}>{id}</a> <State state={state} />
    </span>
  ));

export function About({
  shownTask: { task, usage, depends_on, blocks, risk, priority, terms, offers },
}: {
  shownTask: ShownTask;
}) {
  // Whoever approves a task also lets these run.
  const commands = offers.includes("approve") ? [...(terms?.setup ?? []), ...(terms?.checks ?? [])] : [];
  const isLinked = depends_on.length + blocks.length > 0;
  return (
    <Panel title="Details" beside={isLinked && <a href={linkTo("graph", { around: task.id })}>Graph</a>}>
      <Facts
        rows={[
          ["Backend", [task.backend, task.model].filter(Boolean).join(" · ")],
          ["Teammate", task.owner ?? task.target_agent],
          ["Machine", task.runner],
          ["Risk", risk !== "low" && risk],
          ["Commands", commands.length > 0 && <code>{commands.join("\n")}</code>],
          ["Priority", priority !== "normal" && priority],
          ["Repository", task.repository && <code>{task.repository}</code>],
          ["Plan", task.plan && <a href={linkToTask(task.plan)}>{task.plan}</a>],
          ["Attempt at", task.attempt_of && <a href={linkToTask(task.attempt_of)}>{task.attempt_of}</a>],
          ["Branch", task.branch && <code>{task.branch}</code>],
          ["Merges into", task.base && <code>{task.base}</code>],
          ["Commit", task.commit && <code>{task.commit.slice(0, 10)}</code>],
          ["Directory", !task.branch && task.cwd && <code>{task.cwd}</code>],
          ["Cost", usage?.cost_usd !== undefined && dollars(usage.cost_usd)],
          [
            "Tokens",
            usage?.input_tokens !== undefined &&
              `${number(usage.input_tokens)} in, ${number(usage.output_tokens ?? 0)} out`,
          ],
          ["Depends on", links(depends_on)],
          ["Blocks", links(blocks)],
        ]}
      />
    </Panel>
  );
}

export const Troubles = ({ shownTask: { task, failed_chore } }: { shownTask: ShownTask }) => (
  <>
    {task.reason && !failed_chore && (
      <Notice tone={task.state === "failed" ? "bad" : "warn"}>
        <Reason {...task} />
        {task.retry_at && (
          <p>
            It can go on <When at={task.retry_at} />.
          </p>
        )}
      </Notice>
    )}
    {task.blocked_by.length > 0 && <Notice>Waits for {task.blocked_by.join(", ")}.</Notice>}
    {failed_chore && (
      <Notice tone="bad">
        <strong>
          The last {failed_chore.action} failed, <When at={failed_chore.at} />.
        </strong>
        <Text text={(task.group && task.fault === "work" ? task.detail : failed_chore.error) ?? ""} />
      </Notice>
    )}
  </>
);

/** A live run's files are read when somebody asks, since that takes a look at the whole tree. */
function ChangesSoFar({ shownTask }: { shownTask: ShownTask }) {
  const [looks, setLooks] = useState(0);
  return (
    <>
      <p>
        <button type="button" class="button" onClick={() => setLooks(looks + 1)}>
          {looks > 0 ? "Refresh the changes" : "Show the changes so far"}
        </button>
      </p>
      {looks > 0 && <ChangesView task={shownTask.task} version={String(looks)} canComment={false} />}
    </>
  );
}

export const Asked = ({ shownTask: { task, prompt, has_ended } }: { shownTask: ShownTask }) =>
  has_ended ? (
    prompt.trim() !== task.summary && (
      <div class="panel">
        <Fold title={<strong>What was asked</strong>}>
          <Text text={prompt} />
        </Fold>
      </div>
    )
  ) : (
    <Panel title="What was asked">
      <Text text={prompt} />
    </Panel>
  );

const Columns = ({ shownTask, children }: Parent & { shownTask: ShownTask }) => (
  <div class="columns">
    <div class="stack">
      <Troubles shownTask={shownTask} />
      {children}
    </div>
    <About shownTask={shownTask} />
  </div>
);

function EndedRun({ shownTask }: { shownTask: ShownTask }) {
  const { task, version, offers, terms } = shownTask;
  const outcome = useOutcome(task.uuid, task.run, version);
  const hasDiff = terms !== undefined && task.run > 0;
  const subject = { task, canComment: offers.includes("continue"), findings: outcome.data?.review?.findings };
  return (
    <>
      <Columns shownTask={shownTask}>
        <Asked shownTask={shownTask} />
        <OutcomeView loaded={outcome} hasDiff={hasDiff} />
      </Columns>
      {hasDiff && <ChangesOfRuns key={task.run} version={version} {...subject} />}
    </>
  );
}

export function ReviewTab({ shownTask }: TabProps) {
  const { task, terms, has_ended } = shownTask;
  if (has_ended) return <EndedRun shownTask={shownTask} />;
  const isLive = task.state === "in-progress" && task.run > 0;
  return (
    <>
      <Columns shownTask={shownTask}>
        {task.question && <Question key={task.question.id} uuid={task.uuid} question={task.question} />}
        {task.steering && <Notice>{plural(task.steering, "steer")} not yet with the agent.</Notice>}
        {isLive && <Events key={task.run} uuid={task.uuid} run={task.run} isLive />}
        <Asked shownTask={shownTask} />
      </Columns>
      {terms && isLive && <ChangesSoFar shownTask={shownTask} />}
    </>
  );
}
