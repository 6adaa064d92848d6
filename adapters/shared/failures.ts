// The failures that the controller acts on, in words that say what to do.
import { Failure } from "./protocol.ts";

/** The remedy leads, since a task shows only the first line of a failure. */
export const authFailure = (detail: string, login: string) =>
  new Failure("auth", `Log in with ${login}, or correct the API key; then continue the task.\n${detail}`);

export const usageLimit = (detail: string, retryAt?: Date) => new Failure("usage_limit", detail, retryAt);

export const sessionLost = (id: string | null) =>
  new Failure(
    "session_lost",
    `The agent cannot resume its session ${JSON.stringify(id)}. Continue with fresh_session to start a new one.`,
  );

/** Sorts the failure of a model request by its HTTP status. */
export function apiFailure(status: number | null | undefined, detail: string, login: string, retryAt?: Date) {
  if (status === 401) return authFailure(detail, login);
  if (status === 429) return usageLimit(detail, retryAt);
  return new Failure("agent_error", detail);
}
