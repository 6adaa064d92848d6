// Transactions and locks on one connection.
import type { Connection, Statement } from "./connection.ts";
import { isLockTimeout } from "./server.ts";

/** The server gives up on a lock sooner, so that a wait can be told from silence. */
const LOCK_WAIT_MS = 30_000;

/** What a transaction returns, and writes as it ends. */
export interface Conclusion<T> {
  value: T;
  writes?: Statement[];
}

export type Work<Row, T> = (rows: Row[]) => Conclusion<T> | Promise<Conclusion<T>>;

const OUTER = { begin: "BEGIN", commit: "COMMIT", undo: "ROLLBACK" };
const INNER = { begin: "SAVEPOINT s", commit: "RELEASE s", undo: "ROLLBACK TO s; RELEASE s" };

export const advisory = (action: string, name: string): Statement => ({
  text: `SELECT pg_advisory_${action}(hashtextextended($1, 0))`,
  values: [JSON.stringify(["taskyard", name])],
});

export class Session {
  constructor(
    readonly connection: Connection,
    /** Within a transaction, further ones are savepoints. */
    private readonly isInTransaction = false,
  ) {}

  /** Two round trips: `opening`, which takes the locks, and then what `work` makes of its rows. */
  async transact<Row, T>(opening: Statement[], work: Work<Row, T>): Promise<T> {
    const { begin, commit } = this.#words;
    const rows = await this.#patiently<Row>([{ text: begin }, ...opening]);
    let conclusion: Conclusion<T>;
    try {
      conclusion = await work(rows);
    } catch (error) {
      // Its own write comes last. Whatever else it wrote was acknowledged, and stays.
      await this.#attempt([{ text: commit }]);
      throw error;
    }
    await this.#attempt([...(conclusion.writes ?? []), { text: commit }]);
    return conclusion.value;
  }

  /** Atomic, in one round trip. */
  async write(statements: Statement[]): Promise<void> {
    const { begin, commit } = this.#words;
    await this.#patiently([{ text: begin }, ...statements, { text: commit }]);
  }

  /** The lock outlasts transactions, so that `work` can act on what it has committed. */
  async holding<T>(name: string, work: () => Promise<T>): Promise<T> {
    await this.write([advisory("lock", name)]);
    try {
      return await work();
    } finally {
      // The lock ends with its connection anyway.
      await this.connection.send(advisory("unlock", name)).catch(() => this.connection.abandon());
    }
  }

  get #words() {
    return this.isInTransaction ? INNER : OUTER;
  }

  async #attempt<Row>(statements: Statement[]): Promise<Row[]> {
    try {
      return await this.connection.send<Row>(...statements);
    } catch (error) {
      await this.connection.send({ text: this.#words.undo }).catch(() => this.connection.abandon());
      throw error;
    }
  }

  async #patiently<Row>(statements: Statement[]): Promise<Row[]> {
    for (const deadline = performance.now() + LOCK_WAIT_MS; ; ) {
      try {
        return await this.#attempt(statements);
      } catch (error) {
        if (!isLockTimeout(error) || performance.now() > deadline) throw error;
      }
    }
  }
}
