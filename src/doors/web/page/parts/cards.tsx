import type { TaskView } from "../../../../core/task/view.ts";
import type { Card, damageOf } from "../../../../features/control/page/cards.ts";
import { dollars, plural } from "../lib/format.ts";
import { linkToTask } from "../lib/route.ts";
import { Notice, When } from "./basics.tsx";
import { shortName } from "./repository.tsx";
import { Badge, EvidenceBadge, ReviewBadge, State } from "./state.tsx";

/** What a plan or a task with attempts is, and how far it has come. */
export function groupText({ group, counts = {}, winner }: TaskView): string | undefined {
  const size = Object.values(counts).reduce((sum, count) => sum + count, 0);
  if (group === "attempts") return `${plural(size, "attempt")}${winner ? `, won by ${winner}` : ""}`;
  const { merged = 0, accepted = 0, discarded = 0 } = counts;
  return group && `a plan, with ${merged + accepted} of ${plural(size - discarded, "task")} accepted`;
}

/** The one thing that most explains where the task stands. */
function remarkOn({
  state,
  detail,
  reason,
  evidence,
  blocked_by,
  busy,
  cancel_requested,
  doing,
  question,
  needs,
}: Card) {
  if (question) return `Asks: ${question.text}`;
  if (cancel_requested) return "Stopping…";
  if (busy) return `A ${busy} is going on`;
  if (needs && state === "in-progress") return `For you: ${needs.join(", ")}`;
  if (blocked_by.length > 0) return `Waits for ${blocked_by.join(", ")}`;
  return state === "completed"
    ? (evidence?.problems[0] ?? evidence?.doubts?.[0]?.text)
    : (doing ?? detail ?? reason);
}

function Row({ task }: { task: Card }) {
  const { id, state, summary, evidence, unfinished, backend, owner, target_agent, run, cost_usd } = task;
  const remark = [groupText(task), remarkOn(task)].filter(Boolean).join(" · ");
  return (
    <a class="card" href={linkToTask(id)} data-stop>
      <span class="card-state">
        <State state={task.phase} />
      </span>
      <span class="card-text">
        <strong>{summary || id}</strong>
        <span>
          <code>{id}</code>
          {remark && ` · ${remark}`}
        </span>
      </span>
      <span class="card-marks">
        {state === "completed" && !!unfinished && (
          <Badge look={[`${unfinished} unfinished`, "question", "warn"]} />
        )}
        {state === "completed" && evidence && !task.group && <EvidenceBadge evidence={evidence} />}
        {state === "completed" && task.review?.run === run && task.review.verdict === "changes" && (
          <ReviewBadge verdict="changes" />
        )}
        {task.merged && <Badge look={["Merged", "check", "good"]} />}
      </span>
      <span class="card-meta">
        <span>
          {[
            task.repository && shortName(task.repository),
            owner ?? backend ?? target_agent,
            run > 1 && `run ${run}`,
            cost_usd && dollars(cost_usd),
          ]
            .filter(Boolean)
            .join(" · ")}
        </span>
        <When at={task.at} />
      </span>
    </a>
  );
}

export const Cards = ({ tasks }: { tasks: Card[] }) => (
  <ul class="rows">
    {tasks.map((task) => (
      <li key={task.uuid}>
        <Row task={task} />
      </li>
    ))}
  </ul>
);

export const Damage = ({ total, files }: ReturnType<typeof damageOf>) =>
  total > 0 && (
    <Notice>
      <strong>{plural(total, "task file")} cannot be read.</strong> Mend or remove each one:
      {files.map(({ file, error }) => (
        <p key={file}>
          <code>{file}</code>: {error}
        </p>
      ))}
    </Notice>
  );
