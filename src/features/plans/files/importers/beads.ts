import * as z from "zod";
import { isObject } from "../../../../core/data.ts";
import { invalid, messageOf } from "../../../../core/refusal.ts";
import type { PlanFormat } from "../format.ts";
import { field, headed, itemOf, ownId, paragraphs, standingOf, withParents } from "./parts.ts";

const issueSchema = z.object({
  id: field.required,
  title: field.required,
  description: field.text,
  design: field.text,
  acceptance_criteria: field.text,
  notes: field.text,
  status: field.word,
  dependencies: z.array(z.object({ depends_on_id: field.required, type: field.word })).nullish(),
});
type Issue = z.infer<typeof issueSchema>;

/** Other kinds of link, such as `related` and `discovered-from`, give no order. */
const BLOCKING = ["blocks", "waitsfor", ""];

function parsedLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch (error) {
    return error;
  }
}

/** The file also holds memories, templates and messages between agents. */
const isWork = (line: unknown) =>
  !isObject(line) ||
  ((line._type ?? "issue") === "issue" && !line.is_template && !line.ephemeral && line.status !== "pinned");

function issuesIn(lines: string[]): Map<string, Issue> {
  const issues = new Map<string, Issue>();
  for (const [index, line] of lines.entries()) {
    if (!line.trim()) continue;
    const data = parsedLine(line);
    if (data instanceof Error) throw invalid(`line ${index + 1} is not JSON: ${messageOf(data)}.`);
    if (!isWork(data)) continue;
    // After a merge an issue may be there twice, and Beads takes the last.
    const issue = itemOf(issueSchema, data, `line ${index + 1}`);
    issues.set(issue.id, issue);
  }
  return issues;
}

const linked = ({ dependencies }: Issue, types: string[]) =>
  (dependencies ?? []).filter(({ type }) => types.includes(type)).map(({ depends_on_id }) => depends_on_id);

export const beads: PlanFormat = {
  name: "Beads' issues.jsonl",
  read({ text = "", path = "" }) {
    const lines = text.split("\n");
    const first = parsedLine(lines.find((line) => line.trim()) ?? "");
    const isIssue = isObject(first) && "id" in first && "title" in first && !("tasks" in first);
    if (!isIssue && !(/\.jsonl$/i.test(path) && text.trim())) return undefined;
    const issues = issuesIn(lines);
    const parents = new Map<string, string>();
    const items = [...issues.values()].map((issue) => {
      const parent = issues.get(linked(issue, ["parentchild"])[0] ?? "");
      if (parent) parents.set(ownId(issue.id), ownId(parent.id));
      return {
        id: ownId(issue.id),
        prompt: paragraphs(
          issue.title,
          issue.description,
          headed("Design", issue.design),
          headed("Acceptance criteria", issue.acceptance_criteria),
          headed("Notes", issue.notes),
          parent && headed("It is part of", paragraphs(parent.title, parent.description)),
        ),
        depends_on: linked(issue, BLOCKING).map(ownId),
        ...standingOf(issue.status),
      };
    });
    return { items: withParents(items, parents) };
  },
};
