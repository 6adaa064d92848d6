import { type Finding, findingLine } from "../../../core/review/record.ts";
import type { ReviewView } from "../../../core/review/reviews.ts";
import { oneLine, section } from "../terminal.ts";

/** Nothing for a review with no findings, whose verdict the task's own line gives. */
export function reviewText(
  review: (Omit<ReviewView, "findings"> & { findings: Finding[] }) | undefined,
): string {
  const findings = (review?.findings ?? []).map((finding) => `- ${oneLine(findingLine(finding))}`);
  return section(`Review by ${oneLine(review?.backend ?? "")}: ${review?.verdict}`, findings, [
    "bold",
    "yellow",
  ]);
}
