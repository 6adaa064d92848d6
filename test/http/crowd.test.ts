import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { plant, REQUEST, recordOf } from "../queue/support.ts";
import { serveHttp } from "../support/http.ts";
import { newYard } from "../support/yard.ts";

const agents = Array.from({ length: 50 }, (_, index) => `agent-${index}`);

const notesOf = ({ history = [] }) => history.map(({ note }) => note);

test("50 clients at once, on two servers, lose no acknowledged change", async () => {
  const yard = newYard();
  const shared = plant(yard, { status: "approved" });
  const servers = await Promise.all([serveHttp(yard, { agents }), serveHttp(yard, { agents })]);
  const clients = await Promise.all(agents.map((name, index) => servers[index % 2].connect(name)));

  await Promise.all(
    agents.map(async (name, index) => {
      const [client, other] = [clients[index], servers[(index + 1) % 2]];
      const { task_id } = await client.call("submit_task", { ...REQUEST, target_agent: name });
      const remark = { status: "approved", allow_override: true, note: name };
      const replies = [
        (await other.post(`/tasks/${shared}/status`, remark)).body,
        (await other.post(`/tasks/${task_id}/approve`)).body,
        ...(await Promise.all([
          client.call("amend_task", { task_id, amendment: "Mine" }),
          other.post(`/tasks/${task_id}/amend`, { amendment: "Theirs" }).then(({ body }) => body),
          client.call("update_task", { task_id, status: "in-progress" }),
        ])),
        await client.call("update_task", { task_id, status: "completed", output: name }),
      ];
      expect(replies.filter(({ ok }) => !ok)).toEqual([]);
    }),
  );
  // Nothing that was acknowledged may still depend on a server.
  await Promise.all(servers.map((server) => server.stop("SIGKILL")));

  expect(notesOf(recordOf(yard, shared)).sort()).toEqual(agents.toSorted());
  const records = readdirSync(yard.queue)
    .filter((name) => name.endsWith(".yml"))
    .map((name) => parse(readFileSync(join(yard.queue, name), "utf8")))
    .filter(({ id }) => id !== shared);
  expect(records.map(({ result }) => result.output).sort()).toEqual(agents.toSorted());
  for (const { history, payload, result, source_agent } of records) {
    expect(history).toHaveLength(6);
    expect(payload.amendments.map(({ text }) => text).sort()).toEqual(["Mine", "Theirs"]);
    expect([source_agent, result.completed_by]).toEqual([result.output, result.output]);
  }
});

test.for(["SIGTERM", "SIGKILL"])("%s amid 50 writers loses no acknowledged change", async (signal) => {
  const yard = newYard();
  const ids = Array.from({ length: 5 }, () => plant(yard, { status: "approved" }));
  const server = await serveHttp(yard);
  const acknowledged = [];
  const writers = agents.map(async (name, index) => {
    for (let turn = 0; ; turn++) {
      const remark = { status: "approved", allow_override: true, note: `${name} ${turn}` };
      const reply = await server.post(`/tasks/${ids[index % 5]}/status`, remark).catch(() => undefined);
      if (!reply) return;
      expect(reply.body).toMatchObject({ ok: true });
      acknowledged.push(remark.note);
    }
  });
  await expect.poll(() => acknowledged.length).toBeGreaterThan(100);
  const { exitCode } = await server.stop(signal);
  await Promise.all(writers);

  expect(exitCode).toBe(signal === "SIGTERM" ? 0 : undefined);
  const written = ids.flatMap((id) => notesOf(recordOf(yard, id)));
  expect(written).toEqual(expect.arrayContaining(acknowledged));
  expect(new Set(written).size).toBe(written.length);
});
