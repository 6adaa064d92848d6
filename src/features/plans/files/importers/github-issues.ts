import { basename } from "node:path";
import * as z from "zod";
import { isObject } from "../../../../core/data.ts";
import { invalid } from "../../../../core/refusal.ts";
import type { PlanFormat } from "../format.ts";
import { field, itemOf, paragraphs, standingOf } from "./parts.ts";

const COMMAND = "gh issue list --json number,title,body";

const issueSchema = z.object({
  number: field.required.pipe(z.string().regex(/^\d+$/, "must be a whole number")),
  title: field.required,
  body: field.text,
  state: field.word,
});

/** A line of this form goes into the commit's message, and whoever wrote an issue must not close others with it. */
const quotingCloses = (text: string) => text.replace(/^(?=Closes )/gm, "> ");

function blockersIn(body: string): string[] {
  const phrases = body.matchAll(/\b(?:depends on|blocked by)[:*\s]{0,9}((?:#\d+(?:, ?| and |, and )?)+)/gi);
  return [...phrases].flatMap(([, numbers = ""]) => numbers.match(/\d+/g) ?? []);
}

export const githubIssues: PlanFormat = {
  name: `the output of ${COMMAND}`,
  read({ data, path }) {
    if (!Array.isArray(data)) return undefined;
    if (data.length === 0) throw invalid("it lists no issue, so there is nothing to do.");
    if (!data.some((issue) => isObject(issue) && "number" in issue)) return undefined;
    if (!data.some((issue) => isObject(issue) && "body" in issue))
      throw invalid(`its issues have no body. List them with ${COMMAND}.`);
    const issues = data
      .filter((issue) => !isObject(issue) || !issue.pull_request)
      .map((issue, index) => itemOf(issueSchema, issue, `entry ${index + 1}`))
      .sort((a, b) => Number(a.number) - Number(b.number));
    const numbers = new Set(issues.map(({ number }) => number));
    return {
      // The list changes as issues are closed, and a repeat must still find the same plan.
      name: path ? undefined : `issues-${basename(process.cwd())}`,
      items: issues.map(({ number, title, body, state }) => ({
        id: number,
        prompt: paragraphs(quotingCloses(paragraphs(title, body)), `Closes #${number}`),
        // A list of open issues lacks the blockers that are closed.
        depends_on: blockersIn(body).filter((other) => other !== number && numbers.has(other)),
        ...standingOf(state),
      })),
    };
  },
};
