// What the workers say that they did, kept apart from anything that Taskyard writes.
import { appendFileSync, closeSync, fstatSync, openSync, readSync } from "node:fs";

export class Ledger {
  #runs = new Map();
  #offset = 0;

  constructor(path) {
    this.path = path;
    appendFileSync(path, "");
  }

  note(uuid, run, ...words) {
    appendFileSync(this.path, `${Date.now()} ${uuid}/${run} ${words.join(" ")}\n`);
  }

  /** `{uuid, n, starts: [{at, request}], processes, ending}`, where `ending` is done, lied or failed. */
  run(uuid, n) {
    this.#catchUp();
    return this.#entry(`${uuid}/${n}`);
  }

  all() {
    this.#catchUp();
    return [...this.#runs.values()];
  }

  #entry(key) {
    const [uuid, n] = key.split("/");
    if (!this.#runs.has(key)) this.#runs.set(key, { uuid, n: Number(n), starts: [], processes: [] });
    return this.#runs.get(key);
  }

  #catchUp() {
    const fd = openSync(this.path, "r");
    const fresh = Buffer.alloc(fstatSync(fd).size - this.#offset);
    readSync(fd, fresh, 0, fresh.length, this.#offset);
    closeSync(fd);
    const whole = fresh.lastIndexOf("\n") + 1;
    this.#offset += whole;
    for (const line of fresh.toString("utf8", 0, whole).split("\n").slice(0, -1)) {
      const [at, key, event, ...details] = line.split(" ");
      const run = this.#entry(key);
      if (event === "start") run.starts.push({ at: Number(at), request: details[0] });
      else if (event === "process") run.processes.push({ pid: Number(details[0]), since: details[1] });
      else run.ending = event;
    }
  }
}
