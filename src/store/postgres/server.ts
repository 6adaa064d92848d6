// How to reach the database, and what to say when that fails.
import pg from "pg";
import { messageOf, Refusal } from "../../core/refusal.ts";
import { withoutPassword } from "../address.ts";

export const SILENCE_S = 5;

const LOCK_NOT_AVAILABLE = "55P03";

/** By the start of the SQLSTATE. */
const NEXT_STEPS: [string, string][] = [
  ["28", "Check the user and the password"],
  ["3D000", "Create the database, or correct its name"],
  ["42501", "Grant the user CREATE on the database, or the use of its schema taskyard"],
  ["53100", "Free some disk space there, then try again"],
  [LOCK_NOT_AVAILABLE, "Another process holds that lock (pg_locks names it). Try again"],
];

class DatabaseFailure extends Refusal {
  constructor(
    message: string,
    /** Absent where the server gave no answer. */
    readonly sqlState?: string,
  ) {
    super("store_unavailable", message);
  }
}

export const isLockTimeout = (error: unknown): boolean =>
  error instanceof DatabaseFailure && error.sqlState === LOCK_NOT_AVAILABLE;

export interface Server {
  name: string;
  config: pg.ClientConfig;
  /** Keeps nothing of the error but its words: pg hangs the client, and so the password, on some. */
  failure(error: unknown): Refusal;
}

function checkAddress(address: string, name: string): void {
  try {
    // Else a part of the password would pass for the host or the database, and show in errors.
    if (/\/\/[^/?#]*[/?#].*@/s.test(address)) throw new Error("it has a / ? or # before its last @");
    new pg.Client({ connectionString: address });
  } catch (error) {
    throw new Refusal(
      "invalid_input",
      `The address ${name} cannot be used: ${messageOf(error)}. Write postgres://user:password@host:port/database, ` +
        "with / ? # @ and % in a name or password as %2F %3F %23 %40 and %25.",
    );
  }
}

/** A host with several addresses fails once for each, in an error that has no words of its own. */
const causeOf = (error: unknown): string =>
  messageOf(error instanceof AggregateError ? error.errors[0] : error);

export function serverAt(address: string): Server {
  const name = withoutPassword(address);
  checkAddress(address, name);
  return {
    name,
    config: {
      connectionString: address,
      connectionTimeoutMillis: SILENCE_S * 1000,
      fallback_application_name: "taskyard",
      pipeline: true,
    },
    failure(error) {
      if (error instanceof Refusal) return error;
      const sqlState = error instanceof pg.DatabaseError ? error.code : undefined;
      const step =
        NEXT_STEPS.find(([start]) => sqlState?.startsWith(start))?.[1] ??
        "Check that it is running and can be reached, then repeat the call";
      return new DatabaseFailure(`The database ${name} failed: ${causeOf(error)}. ${step}.`, sqlState);
    },
  };
}
