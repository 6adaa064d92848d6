// What a record keeps of a second agent's review. Its findings lie beside the record.
import * as z from "zod";

const REVIEW_VERDICTS = ["approve", "changes", "none"] as const;
export type ReviewVerdict = (typeof REVIEW_VERDICTS)[number];

const reviewerShape = {
  /** `other` until one has been chosen. */
  backend: z.string(),
  model: z.string().optional(),
  /** Somebody named it in place of the task's own reviewer, so its approval stands in for nothing. */
  is_stand_in: z.boolean().optional(),
};

/** On the chore, from the moment that the review is asked for. */
export const reviewerSchema = z.object(reviewerShape);

export const reviewShape = {
  ...reviewerShape,
  /** Of its chore. */
  n: z.number(),
  run: z.number(),
  /** The run's `content` at that time. */
  content: z.string().optional(),
  automatic: z.boolean().optional(),
  verdict: z.enum(REVIEW_VERDICTS),
  findings: z.number(),
  /** Why there is no verdict. */
  detail: z.string().optional(),
  at: z.string(),
};

export interface Finding {
  /** Relative to the task's directory. */
  path?: string;
  line?: number;
  text: string;
}

export interface ReviewFile {
  findings: Finding[];
  /** The start and the end of the reviewer's reply. */
  text: string;
}

export const findingLine = ({ path, line, text }: Finding): string =>
  path ? `${path}${line ? `:${line}` : ""}: ${text}` : text;
