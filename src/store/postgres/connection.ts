// One connection while it is in use. Statements are pipelined, and each side notices if the other goes silent.
import type pg from "pg";
import { type Server, SILENCE_S } from "./server.ts";

export interface Statement {
  text: string;
  /** With these, it is prepared once for each connection. Without, `text` may hold several statements. */
  values?: unknown[];
  /** It may read a whole table. */
  isSlow?: boolean;
}

const SLOW_S = 60;
const PING: Statement = { text: "SELECT 1" };

const names = new Map<string, string>();

function nameOf(text: string): string | undefined {
  if (!names.has(text)) names.set(text, `s${names.size}`);
  return names.get(text);
}

export class Connection {
  /** Sent and not yet answered, oldest first. */
  readonly #pending: Statement[] = [];
  readonly #timer = setInterval(() => this.#tick(), 1000).unref();
  readonly #break = (error: Error) => {
    this.#brokenBy ??= error;
    this.client.connection.stream.destroy();
  };
  #brokenBy: Error | undefined;
  #quietTicks = 0;

  constructor(
    private readonly client: pg.Client,
    private readonly server: Server,
  ) {
    client.on("error", this.#break);
  }

  get brokenBy(): Error | undefined {
    return this.#brokenBy;
  }

  /** One round trip. Returns the rows of the last statement that can have any. */
  async send<Row>(...statements: Statement[]): Promise<Row[]> {
    // A connection that is dead already must not pass for a slow one.
    if (statements[0]?.isSlow) statements.unshift(PING);
    const { stream } = this.client.connection;
    stream.cork();
    const answers = statements.map((statement) => this.#ask(statement));
    stream.uncork();
    return (await Promise.all(answers)).findLast(({ fields }) => fields?.length > 0)?.rows ?? [];
  }

  /** For one whose state is no longer known. */
  abandon(): void {
    this.#break(new Error("the connection was given up"));
  }

  /** Ends the watch, and leaves the client as it is. */
  detach(): void {
    clearInterval(this.#timer);
    this.client.off("error", this.#break);
  }

  async #ask(statement: Statement): Promise<pg.QueryResult> {
    const { text, values } = statement;
    this.#pending.push(statement);
    try {
      const answer = await this.client.query({ text, values, name: values && nameOf(text) });
      if (text === "COMMIT" && answer.command !== text) throw new Error("it rolled the change back");
      return answer;
    } catch (error) {
      if ((error as pg.DatabaseError).severity === "FATAL") this.#break(error as Error);
      throw this.server.failure(this.#brokenBy ?? error);
    } finally {
      this.#pending.shift();
      this.#quietTicks = 0;
    }
  }

  /** Counts ticks rather than time, so that a pause of this process is not blamed on the server. */
  #tick(): void {
    const [oldest] = this.#pending;
    const limit = oldest?.isSlow ? SLOW_S : SILENCE_S;
    if (++this.#quietTicks > limit) this.#break(new Error(`it gave no answer for ${limit} s`));
    // The server frees the locks of a session that it does not hear from.
    else if (!oldest && this.#quietTicks > 1) this.send(PING).catch(() => {});
  }
}
