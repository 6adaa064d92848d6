// An agent that takes tasks with claim_task and does them itself.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const LEASE_S = 4;

export async function claimOne(soak, server, dice) {
  const { task, prompt } = await server.call("claim_task", { wait_s: 3, lease_s: LEASE_S });
  if (!task) return;
  const { uuid, run, cwd } = task;
  soak.ledger.note(uuid, run, "start", prompt.split(/\s/)[0]);
  await sleep(dice.between(0, 1500 * LEASE_S));

  const status = dice.pick(["completed", "completed", "failed"]);
  if (status === "completed") writeFileSync(join(cwd, "out.txt"), "Done by hand");
  soak.ledger.note(uuid, run, status === "completed" ? "done" : "failed");
  const reply = await server.call("update_task", { task_id: uuid, status, expected_run: run });
  if (reply.ok) soak.stories.get(task.id).outcomes.set(run, status);
}
