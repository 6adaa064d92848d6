// The report of `taskyard report`, drawn from its data: a worker's words are never read as Markdown.
import type { Standing } from "../../../../core/plan/standing.ts";
import type { Plan } from "../../../../features/control/page/plan.ts";
import { number, plural } from "../lib/format.ts";
import { linkToTask } from "../lib/route.ts";
import { Panel, type Parent, useFirst } from "../parts/basics.tsx";
import { Badge, EvidenceBadge, ReviewBadge, State } from "../parts/state.tsx";

type Reported = Plan["report"][number];
type Line = string | false | undefined;

const SECTIONS: [title: string, ...Standing[]][] = [
  ["Needs you", "needy"],
  ["Cannot start", "held", "stranded"],
  ["Under way", "working", "waiting", "queued"],
  ["Landed", "done"],
  ["Discarded", "discarded"],
];

export const Entry = ({
  id,
  summary,
  phase,
  lines,
  children,
}: Parent & { id: string; summary: string; phase: string; lines: Line[] }) => (
  <li>
    <a class="reported" href={linkToTask(id)} data-stop>
      <span class="row">
        <strong class="grow">{summary}</strong>
        {children}
        <State state={phase} />
      </span>
      <code class="muted">{id}</code>
      {lines.map((line) => line && <span key={line}>{line}</span>)}
    </a>
  </li>
);

function landedLines({ view, files, verdict, passed = [] }: Reported): Line[] {
  const facts = [
    view.merged && view.commit?.slice(0, 10),
    files !== undefined && plural(files, "file"),
    view.owner ?? view.backend,
    view.run > 1 && plural(view.run, "run"),
    verdict && `accepted by ${verdict.by === "taskyard" ? "its checks" : verdict.by}`,
  ];
  return [
    facts.filter(Boolean).join(" · "),
    passed.length > 0 ? `Passed: ${passed.join(", ")}` : "No check passed on it.",
  ];
}

function ReportedTask(reported: Reported) {
  const { view, standing, phase, cause, unfinished, verdict } = reported;
  const isJudged = standing === "done" || view.state === "completed";
  const { problems = [], doubts = [] } = (isJudged && view.evidence) || {};
  const lines = [
    cause,
    ...(standing === "done" ? landedLines(reported) : []),
    ...unfinished.map((text) => `Unfinished: ${text}`),
    ...problems.map((text) => `Problem: ${text}`),
    ...doubts.map(({ text, waived }) => `${waived ? "Waived doubt" : "Doubt"}: ${text}`),
  ];
  return (
    <Entry id={view.id} summary={view.summary} phase={phase} lines={lines}>
      {view.state === "completed" && view.evidence && <EvidenceBadge evidence={view.evidence} />}
      {isJudged && view.review?.run === view.run && <ReviewBadge verdict={view.review.verdict} />}
      {verdict?.override && <Badge look={["Override", "warning", "warn"]} />}
    </Entry>
  );
}

function Section({ title, entries }: { title: string; entries: Reported[] }) {
  const [shown, more] = useFirst(entries, "tasks");
  return (
    <Panel
      title={
        <>
          {title} <span class="count">{number(entries.length)}</span>
        </>
      }
    >
      <ul class="rows">
        {shown.map((entry) => (
          <ReportedTask key={entry.view.uuid} {...entry} />
        ))}
      </ul>
      {more}
    </Panel>
  );
}

export const Report = ({ entries }: { entries: Reported[] }) =>
  SECTIONS.map(([title, ...standings]) => {
    const own = entries.filter(({ standing }) => standings.includes(standing));
    return own.length > 0 && <Section key={title} title={title} entries={own} />;
  });
