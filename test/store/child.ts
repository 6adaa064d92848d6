// Another process on the same queue: node child.js QUEUE HOME JOB ARGUMENT... prints its answer as JSON.
import { once } from "node:events";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { openFileStore } from "../../src/store/files/file-store.ts";
import { ALL, BOARD, claim, draft, noting, setting } from "./tasks.ts";

const [queue, home, job, ...args] = process.argv.slice(2);
const store = openFileStore({ queue, home });

/** Says that it is ready, and waits until its input is closed. */
async function startingGun() {
  process.stderr.write("ready");
  await once(process.stdin.resume(), "end");
}

function dieAtStep(step) {
  let steps = 0;
  for (const name of ["writeFileSync", "renameSync", "unlinkSync", "fsyncSync"]) {
    const real = fs[name];
    fs[name] = (...rest) => (++steps === step ? process.kill(process.pid, "SIGKILL") : real(...rest));
  }
  syncBuiltinESMExports();
}

const jobs = {
  async race(counter, ...ids) {
    const answer = { created: [], taken: [] };
    await startingGun();
    for (const id of ids) {
      const { created } = await store.create(id, (now) =>
        draft({ id, status: "approved" }, now + process.pid * 1000),
      );
      if (created) answer.created.push(id);
      await store.update(counter, noting(`${process.pid} ${id}`));
    }
    for (let task = await store.take([BOARD], claim); task; task = await store.take([BOARD], claim)) {
      answer.taken.push(task.id);
    }
    return answer;
  },

  hold: (id) => store.update(id, (task) => startingGun().then(() => task)),

  async live(id, step) {
    dieAtStep(Number(step));
    await store.create(id, () => draft({ id, status: "approved" }));
    await store.update(id, setting({ status: "failed", queue_location: "dead-letters" }));
    await store.update(id, setting({ status: "approved", queue_location: "queue" }));
    return "survived";
  },

  overfill(id, newId) {
    const large = { summary: "x".repeat(100_000), status: "approved" };
    const writes = [
      store.update(id, setting(large)),
      store.create(newId, () => draft({ id: newId, ...large })),
      store.documents.put("pause", "claude", large),
      store.files.write(id, "1/prompt", large.summary),
    ];
    return Promise.all(writes.map((write) => write.catch(({ code, message }) => `${code}: ${message}`)));
  },

  async idle() {
    store.watch(() => {});
    return (await store.list(ALL)).total;
  },
};

console.log(JSON.stringify(await jobs[job](...args)));
