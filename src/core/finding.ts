/** One line of a health report. Only `failed` fails the report. */
export interface Finding {
  name: string;
  status: "ok" | "failed" | "warning" | "skipped";
  detail?: string;
  remedy?: string;
}

export type Diagnosis = Omit<Finding, "name">;

export const ok = (detail?: string): Diagnosis => ({ status: "ok", ...(detail && { detail }) });
export const failed = (detail: string, remedy: string): Diagnosis => ({ status: "failed", detail, remedy });
export const warning = (detail: string, remedy: string): Diagnosis => ({ status: "warning", detail, remedy });
export const skipped = (detail: string): Diagnosis => ({ status: "skipped", detail });

export const findingsOf = (diagnoses: Record<string, Diagnosis>): Finding[] =>
  Object.entries(diagnoses).map(([name, diagnosis]) => ({ name, ...diagnosis }));
