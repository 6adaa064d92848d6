// What the database keeps beside the records: documents, and each task's files.
import { checkedName, checkedPath, checkedUuid } from "../checks.ts";
import type { Documents, TaskFiles } from "../store.ts";
import type { Statement } from "./connection.ts";
import type { Database } from "./database.ts";
import { advisory } from "./session.ts";

export function documentsIn(database: Database): Documents {
  const select = (text: string, ...names: string[]) =>
    database.read<{ key: string; json: string }>({ text, values: names.map(checkedName) });
  return {
    kinds: async () => (await select("SELECT DISTINCT kind AS key FROM documents")).map(({ key }) => key),
    async get(kind, key) {
      const [found] = await select("SELECT json FROM documents WHERE kind = $1 AND key = $2", kind, key);
      return found && JSON.parse(found.json);
    },
    async list(kind) {
      const found = await select("SELECT key, json FROM documents WHERE kind = $1 ORDER BY key", kind);
      return new Map(found.map(({ key, json }) => [key, JSON.parse(json)]));
    },
    put: async (kind, key, value) =>
      database.write({
        text: "INSERT INTO documents VALUES ($1, $2, $3) ON CONFLICT (kind, key) DO UPDATE SET json = $3",
        values: [checkedName(kind), checkedName(key), JSON.stringify(value ?? null)],
      }),
    delete: async (kind, key) =>
      database.write({
        text: "DELETE FROM documents WHERE kind = $1 AND key = $2",
        values: [kind, key].map(checkedName),
      }),
  };
}

const CHUNK_BYTES = 64 * 1024;

const OF_FILE = "FROM chunks WHERE uuid = $1 AND name = $2";
const LAST = "ORDER BY start DESC LIMIT 1";
const SIZE = `SELECT (start + length(data))::float8 AS size ${OF_FILE} ${LAST}`;
/** Only an empty chunk, which stands for an empty file, can be in the way. */
const APPEND = `
  INSERT INTO chunks VALUES ($1, $2, coalesce((${SIZE}), 0), $3)
  ON CONFLICT (uuid, name, start) DO UPDATE SET data = $3`;
const READ = `
  SELECT substring(data FROM least(greatest($3 - start, 0), ${CHUNK_BYTES})::int + 1
    FOR least($4 - greatest(start, $3), ${CHUNK_BYTES})::int) AS part
  ${OF_FILE} AND start BETWEEN (SELECT start ${OF_FILE} AND start <= $3::bigint ${LAST}) AND $4::bigint
  ORDER BY start`;

export function taskFilesIn(database: Database): TaskFiles {
  const on = (text: string, uuid: string, name: string, ...rest: unknown[]): Statement => ({
    text,
    values: [checkedUuid(uuid), checkedPath(name), ...rest],
  });
  const locking = (uuid: string, name: string) => advisory("xact_lock", `file ${uuid}/${name}`);

  function appending(uuid: string, name: string, data: string | Uint8Array): Statement[] {
    const bytes = Buffer.from(data);
    return Array.from({ length: Math.ceil(bytes.length / CHUNK_BYTES) || 1 }, (_, i) =>
      on(APPEND, uuid, name, bytes.subarray(i * CHUNK_BYTES, (i + 1) * CHUNK_BYTES)),
    );
  }

  return {
    async list(uuid) {
      const text = "SELECT name FROM chunks WHERE uuid = $1 AND start = 0";
      const found = await database.read<{ name: string }>({ text, values: [checkedUuid(uuid)] });
      return found.map(({ name }) => name);
    },
    async read(uuid, name, offset = 0, length = Infinity) {
      const end = Math.min(offset + length, Number.MAX_SAFE_INTEGER);
      const found = await database.read<{ part: Buffer }>(on(READ, uuid, name, offset, end));
      return found.length > 0 ? Buffer.concat(found.map(({ part }) => part)) : undefined;
    },
    size: async (uuid, name) => (await database.read<{ size: number }>(on(SIZE, uuid, name)))[0]?.size,
    write: async (uuid, name, data) =>
      database.write(
        locking(uuid, name),
        on(`DELETE ${OF_FILE}`, uuid, name),
        ...appending(uuid, name, data),
      ),
    append: async (uuid, name, data) => database.write(locking(uuid, name), ...appending(uuid, name, data)),
  };
}
