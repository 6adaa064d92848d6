// What the record holds: what was asked, and what has happened since.
import { dollars, duration, number } from "../lib/format.ts";
import { Facts, Panel, Text, useFirst, When } from "../parts/basics.tsx";
import { State } from "../parts/state.tsx";
import type { TabProps } from "./tab.ts";

const code = (items: string[] = []) => items.length > 0 && <code>{items.join("\n")}</code>;

export function BriefTab({ shownTask: { task, prompt, terms, amendments = [] } }: TabProps) {
  return (
    <div class="columns">
      <div class="stack">
        <Panel title="What was asked">
          <Text text={prompt} />
        </Panel>
        {amendments.map(({ actor, timestamp, text }) => (
          <Panel key={timestamp + text} title={`Amended by ${actor}`} beside={<When at={timestamp} />}>
            <Text text={text} />
          </Panel>
        ))}
      </div>
      <Panel title="Terms">
        <Facts
          rows={[
            ["Checks", code(terms?.checks)],
            ["Artifacts", code(terms?.artifacts)],
            ["May change", code(terms?.allow)],
            ["Must not change", code(terms?.forbid)],
            ["Materials", code(terms?.materials)],
            ["Setup", code(terms?.setup)],
            ["Accepted", terms && (terms.accept === "checks" ? "When its checks pass" : "By a reviewer")],
            ["Retries", terms?.retries],
            ["Time limit", terms && duration(terms.timeout_s * 1000)],
            ["Cost limit", terms?.max_cost_usd && dollars(terms.max_cost_usd)],
            ["Token limit", terms?.max_tokens && number(terms.max_tokens)],
            ["Directory", task.cwd && <code>{task.cwd}</code>],
            ["Session", task.session_id && <code>{task.session_id}</code>],
            ["UUID", <code key="uuid">{task.uuid}</code>],
          ]}
        />
      </Panel>
    </div>
  );
}

const VERDICTS = new Map([
  ["accept", "accepted"],
  ["discard", "discarded"],
]);

export function HistoryTab({ shownTask: { history } }: TabProps) {
  const [shown, more] = useFirst([...history.entries()].reverse(), "entries");
  return (
    <Panel title="History, newest first">
      <ol class="rows">
        {shown.map(([place, { status, action = "", actor, note, timestamp, run, override }]) => (
          <li key={place} class="entry">
            <span>
              <State state={VERDICTS.get(action) ?? status} />
            </span>
            <div>
              <Text text={note} />
            </div>
            <span class="muted">
              {[actor, run && `run ${run}`, override && "override"].filter(Boolean).join(" · ")} ·{" "}
              <When at={timestamp} />
            </span>
          </li>
        ))}
      </ol>
      {more}
    </Panel>
  );
}
