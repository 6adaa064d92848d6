// What Taskyard found out for itself, with what is in doubt first.
import type { Cell, CheckFact, Doubt } from "../../../../core/verdict/evidence.ts";
import type { Outcome } from "../../../../features/control/page/task.ts";
import { wantedFile } from "../diff/wanted-file.ts";
import { bytes, plural, visible } from "../lib/format.ts";
import { Fold, Panel, Text, useFirst } from "../parts/basics.tsx";
import { Icon } from "../parts/icon.tsx";
import { Badge, EvidenceBadge, type Look } from "../parts/state.tsx";

type Evidence = NonNullable<Outcome["evidence"]>;

const DOUBTS: Record<Doubt["kind"], string> = {
  old_tests_fail: "The old tests fail on the new code",
  tests_lost: "Tests were lost",
  not_reproduced: "The pass could not be reproduced",
  masked_failure: "The shell hid a failure",
  rules_changed: "The project's rules changed",
  outside: "Something outside the task's checkout changed",
  secret: "The change may hold a credential",
};

const lookOfCheck = ({
  status,
  exit_code,
  already_red,
}: Partial<CheckFact> & Pick<CheckFact, "status">): Look =>
  (
    ({
      passed: ["Passed", "check", "good"],
      failed: [
        `Failed${exit_code ? `, exit ${exit_code}` : ""}${already_red ? ", as before the task" : ""}`,
        "cross",
        "bad",
      ],
      timeout: ["Timed out", "clock", "bad"],
      not_run: ["Not run", "slash", "plain"],
    }) satisfies Record<string, Look>
  )[status];

const Check = ({ open, ...check }: Parameters<typeof lookOfCheck>[0] & { open?: boolean }) => (
  <Fold
    open={open ?? check.status !== "passed"}
    title={
      <>
        <code class="grow command">{check.command}</code>
        <Badge look={lookOfCheck(check)} />
      </>
    }
  >
    <Text text={check.output || "No output."} code />
  </Fold>
);

const isCell = (code: Cell["code"], tests: Cell["tests"]) => (cell: Cell) =>
  cell.code === code && cell.tests === tests;

export function Doubts({ doubts, cells = [], hasDiff }: Evidence & { hasDiff: boolean }) {
  const oldTests = cells.find(isCell("new", "old"))?.failed ?? [];
  return (
    doubts.length > 0 && (
      <Panel title={plural(doubts.length, "doubt")}>
        <ul class="rows">
          {doubts.map(({ kind, text, waived, files }) => (
            <li key={kind + text}>
              <div class="doubt">
                <strong>
                  <Icon name="warning" /> {DOUBTS[kind]}{" "}
                  {waived && <Badge look={["Waived", "slash", "plain"]} />}
                </strong>
                <Text text={text.replace(`${DOUBTS[kind]}: `, "")} />
                {hasDiff &&
                  files.map((path) => (
                    <button
                      key={path}
                      type="button"
                      class="link"
                      onClick={() => wantedFile.set({ path, isAnywhere: true })}
                    >
                      Show the diff of {visible(path)}
                    </button>
                  ))}
              </div>
              {kind === "old_tests_fail" &&
                oldTests.map((check) => <Check key={check.command} {...check} open={false} />)}
            </li>
          ))}
        </ul>
      </Panel>
    )
  );
}

function Cells({ cells }: { cells: Cell[] }) {
  /** Where it ran matters only if that changed the result. */
  const lookOf = ({ passed, place }: Cell, isDisputed: boolean): Look => {
    const where = !isDisputed ? "" : place === "worker" ? " in the worker's folder" : " in a clean checkout";
    return passed ? [`Green${where}`, "check", "good"] : [`Red${where}`, "cross", "bad"];
  };
  const cell = (code: Cell["code"], tests: Cell["tests"]) => {
    const found = cells.filter(isCell(code, tests));
    const isDisputed = found.some(({ passed }) => passed !== found[0]?.passed);
    return (
      <td>
        {found.length > 0 ? (
          (isDisputed ? found : found.slice(0, 1)).map((one) => (
            <Badge key={one.place} look={lookOf(one, isDisputed)} />
          ))
        ) : (
          <span class="muted">Not run</span>
        )}
      </td>
    );
  };
  return (
    <table class="cells" aria-label="The checks, by code and tests">
      <thead>
        <tr>
          <td />
          <th scope="col">Old tests</th>
          <th scope="col">New tests</th>
        </tr>
      </thead>
      <tbody>
        {(["old", "new"] as const).map((code) => (
          <tr key={code}>
            <th scope="row">{code === "old" ? "Old code" : "New code"}</th>
            {cell(code, "old")}
            {cell(code, "new")}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Tests({ tests = [], test_counts }: Evidence) {
  const notable = tests.filter(({ status }) => status !== "passed");
  const counts = Object.entries(test_counts ?? {}).filter(([, count]) => count > 0);
  const lines = notable.map(
    ({ status, name, message }) => `${status}: ${name}${message ? `\n  ${message}` : ""}`,
  );
  return (
    <Fold
      open={notable.some(({ status }) => status === "failed")}
      title={`Tests: ${counts.map(([status, count]) => `${count} ${status}`).join(", ") || "none"}`}
    >
      <Text text={lines.join("\n") || tests.map(({ name }) => name).join("\n")} code />
    </Fold>
  );
}

export function EvidencePanel(evidence: Evidence) {
  const { problems, checks, artifacts, cells = [], remarks = [], hidden_checks = [] } = evidence;
  const [shown, more] = useFirst(problems, "problems");
  return (
    <Panel title="Evidence" beside={<EvidenceBadge evidence={{ checked: checks.length > 0, ...evidence }} />}>
      <ul class="rows">
        {shown.map((problem) => (
          <li key={problem} class="problem bad">
            <Icon name="cross" /> {problem}
          </li>
        ))}
        {more && <li>{more}</li>}
        {cells.length > 0 && (
          <li>
            <Cells cells={cells} />
          </li>
        )}
        {[...checks, ...hidden_checks].map((check, index) => (
          <li key={index + check.status}>
            <Check command="A hidden check" {...check} />
          </li>
        ))}
        {evidence.test_counts && (
          <li>
            <Tests {...evidence} />
          </li>
        )}
        {artifacts.map(({ path, size = 0, problem }) => (
          <li key={path} class="line-item">
            <Icon name="file" />
            <code class="grow">{visible(path)}</code>
            <Badge look={problem ? [problem, "cross", "bad"] : [bytes(size), "check", "good"]} />
          </li>
        ))}
        {remarks.map(({ text }) => (
          <li key={text} class="padded muted">
            {text}
          </li>
        ))}
        {checks.length + hidden_checks.length === 0 && (
          <li class="padded muted">No check ran, so nothing has tested the work.</li>
        )}
      </ul>
    </Panel>
  );
}
