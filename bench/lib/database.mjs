// A PostgreSQL store of any size: the product writes two tasks, and SQL copies them.
import { createHash, randomUUID } from "node:crypto";
import pg from "pg";
import { atEnd } from "./cleanup.mjs";
import { newYard } from "./yard.mjs";

export async function connect(url) {
  const client = new pg.Client(url);
  await client.connect();
  atEnd(() => client.end());
  return client;
}

/** As `md5(i::text)::uuid` has it. */
export const copyId = (index) =>
  createHash("md5")
    .update(String(index))
    .digest("hex")
    .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

const COPY = `
  WITH ids AS (SELECT md5(i::text)::uuid::text AS id FROM generate_series($2::int, $3::int - 1, 2) i ORDER BY 1),
    marked AS (INSERT INTO taskyard.marks
      SELECT tag, key, id::uuid FROM ids, taskyard.marks WHERE uuid = $1::text::uuid)
  INSERT INTO taskyard.tasks
  SELECT id::uuid, filename, location, convert_to(replace(convert_from(record, 'UTF8'), $1, id), 'UTF8'),
    replace(row_json, $1, id), state, status, rank, expires, lapsed, source, target, type, backend, cwd,
    replace(search, $1, id), replace(attention, $1, id), replace(newest, $1, id)
  FROM ids, taskyard.tasks WHERE uuid = $1::text::uuid`;

/** Half of its tasks are accepted, and half wait for the role `crew`. */
export async function seededDatabase(postgres, size) {
  await (await connect(postgres.url)).query(`CREATE DATABASE tasks_${size}`);
  const url = new URL(`/tasks_${size}`, postgres.url).href;
  const yard = newYard({}, { TASKYARD_STORE: url });
  const lead = await yard.serve();
  const mate = await yard.serve("--tools", "team", "--as", "mate", "--role", "crew");

  const ids = [randomUUID(), randomUUID()];
  for (const id of ids) await lead.submit({ id, target_agent: "crew" });
  const { task } = await mate.call("claim_task", { id: ids[0] });
  await mate.call("update_task", { task_id: task.id, status: "completed", output: "Done" });
  await lead.query("wait", { id: task.id });
  await lead.control("accept", task);

  const copy = async (id, first) => (await connect(url)).query(COPY, [id, first, size]);
  await Promise.all(ids.map(copy));
  const client = await connect(url);
  await client.query("VACUUM ANALYZE");
  await client.query("CHECKPOINT");
  return { size, url, lead, mate };
}
