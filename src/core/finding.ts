/** One line of a health report. Only `failed` fails the report. */
export interface Finding {
  name: string;
  status: "ok" | "failed" | "warning" | "skipped";
  detail?: string;
  remedy?: string;
}

export type Verdict = Omit<Finding, "name">;

export const ok = (detail?: string): Verdict => ({ status: "ok", ...(detail && { detail }) });
export const failed = (detail: string, remedy: string): Verdict => ({ status: "failed", detail, remedy });
export const warning = (detail: string, remedy: string): Verdict => ({ status: "warning", detail, remedy });
export const skipped = (detail: string): Verdict => ({ status: "skipped", detail });

export const findingsOf = (verdicts: Record<string, Verdict>): Finding[] =>
  Object.entries(verdicts).map(([name, verdict]) => ({ name, ...verdict }));
