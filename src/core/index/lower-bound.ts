// Apart from the report, so that the page can use it without loading the record's schema.
import type { UsageTotals } from "./usage-report.ts";

/** Whether a sum that so many runs and reviews reported to leaves others out. */
export const isLowerBound = ({ runs, reviews }: UsageTotals, reporters: number): boolean =>
  reporters > 0 && reporters < runs + reviews;
