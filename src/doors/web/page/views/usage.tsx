import { isLowerBound } from "../../../../core/index/lower-bound.ts";
import type { UsageGroup, UsageReport, UsageTotals } from "../../../../core/index/usage-report.ts";
import { useData, withQuery } from "../lib/api.ts";
import { dollars, duration, number, plural } from "../lib/format.ts";
import { linkTo, type Route, useTitle } from "../lib/route.ts";
import { Await, Choices, Empty, Facts, Heading, Notice, Panel } from "../parts/basics.tsx";

const SPANS = { Day: "1", Week: "7", Month: "30", "All time": undefined };

function cost(totals: UsageTotals): string {
  if (totals.cost_usd === undefined) return "Not reported";
  return `${isLowerBound(totals, totals.runs_with_cost) ? "≥ " : ""}${dollars(totals.cost_usd)}`;
}

const acceptance = ({ first_run_share }: UsageTotals) =>
  first_run_share === undefined ? "None judged" : `${Math.round(first_run_share * 100)}%`;

const tokens = ({ input_tokens = 0, output_tokens = 0, runs_with_tokens }: UsageTotals) =>
  runs_with_tokens > 0 ? ` · ${number(input_tokens + output_tokens)} tokens` : "";

type Measure = (group: UsageGroup) => { share: number; figure: string; remark: string };

const Bars = ({ title, groups, measure }: { title: string; groups: UsageGroup[]; measure: Measure }) => (
  <Panel title={title}>
    <ul class="rows">
      {groups.map((group) => {
        const { share, figure, remark } = measure(group);
        return (
          <li key={group.backend} class="measure">
            <span>
              <strong>{group.backend}</strong> <span class="muted">{remark}</span>
            </span>
            <span>{figure}</span>
            <span class="gauge">
              <span style={{ width: `${share * 100}%` }} />
            </span>
          </li>
        );
      })}
    </ul>
  </Panel>
);

function Report({ groups, total, damaged = [] }: UsageReport & { damaged?: string[] }) {
  const dearest = Math.max(...groups.map(({ cost_usd = 0 }) => cost_usd));
  return (
    <>
      {damaged.length > 0 && (
        <Notice tone="bad">Not counted, since they cannot be read: {damaged.join(", ")}</Notice>
      )}
      <div class="figures">
        <Facts
          rows={[
            ["Runs", number(total.runs)],
            ["Time at work", duration(total.time_s * 1000)],
            ["Cost", cost(total)],
            ["Accepted on the first run", acceptance(total)],
          ]}
        />
      </div>
      <div class="pair">
        <Bars
          title="Cost by backend"
          groups={groups}
          measure={(group) => ({
            share: group.cost_usd ? group.cost_usd / dearest : 0,
            figure: cost(group),
            remark: plural(group.runs, "run") + tokens(group),
          })}
        />
        <Bars
          title="Accepted on the first run"
          groups={groups}
          measure={(group) => ({
            share: group.first_run_share ?? 0,
            figure: acceptance(group),
            remark:
              group.tasks_judged > 0
                ? `${group.accepted_first_run} of ${plural(group.tasks_judged, "task")}`
                : "",
          })}
        />
      </div>
      <p class="muted">
        Costs are those that backends report. ≥ marks a sum to which some runs or reviews reported nothing.
      </p>
    </>
  );
}

export function UsageView({ route }: { route: Route }) {
  useTitle("Usage");
  const { days } = route.query;
  const loaded = useData<UsageReport>(withQuery("usage", { days }), { live: true, steady: true });
  return (
    <>
      <Heading title="Usage" lead="What each backend costs, and how often its first try is good enough.">
        <Choices
          label="Period"
          links={Object.entries(SPANS).map(([text, value]) => [
            text,
            linkTo("usage", { days: value }),
            value === days,
          ])}
        />
      </Heading>
      <Await loaded={loaded}>
        {(data) => (data.total.runs > 0 ? <Report {...data} /> : <Empty title="No runs in this period" />)}
      </Await>
    </>
  );
}
