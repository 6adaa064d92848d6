export type Code =
  | "invalid_input"
  | "not_found"
  | "forbidden"
  | "conflict"
  | "stale_run"
  | "wrong_state"
  | "blocked"
  | "unknown_backend"
  | "still_running"
  | "evidence_failed"
  | "artifacts_changed"
  | "scope_conflict"
  | "merge_conflict"
  | "limit_exceeded"
  | "store_unavailable";

/**
 * An expected "no": a code for programs, and the cause and next step for readers.
 * Rules return one; use cases throw it; doors render it.
 */
export class Refusal extends Error {
  constructor(
    readonly code: Code,
    message: string,
  ) {
    super(message);
  }
}

export const invalid = (message: string): Refusal => new Refusal("invalid_input", message);

export function must<T>(answer: T | Refusal): T {
  if (answer instanceof Refusal) throw answer;
  return answer;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** As in `ENOENT`; empty where the system gave none. */
export const errnoOf = (error: unknown): string => (error as { code?: string }).code ?? "";

export function refuse(problem: Refusal | undefined): void {
  if (problem) throw problem;
}
