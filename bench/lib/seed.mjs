// Large stores, made fast: the product writes a few records, and these are copied under new ids and times.
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "./processes.mjs";
import { range } from "./sampling.mjs";
import { importSource } from "./source.mjs";
import { newYard } from "./yard.mjs";

const { uuidOf, regularName } = await importSource("src/core/ids.ts", "src/store/files/folder.ts");

const TIME = /(\d{4}-\d\d-\d\d)([ T])(\d\d:\d\d:\d\d)/g;

const earlier = (text, ms) =>
  text.replace(TIME, (_, day, gap, time) =>
    new Date(Date.parse(`${day}T${time}Z`) - ms).toISOString().slice(0, 19).replace("T", gap),
  );

/** Takes a task's file out of the queue, to be copied. */
export function templateOf(yard, { uuid, id = uuid }) {
  const path = join(yard.queue, readFileSync(join(yard.queue, ".ids", uuid), "utf8"));
  const text = readFileSync(path, "utf8");
  rmSync(path);
  const runs = join(yard.home, "runs", uuid);
  return { uuid, id, text, madeAt: Date.now(), runs: existsSync(runs) && runs };
}

export const seedId = (index) => `seed-${index}`;

/** One task for each `{ template, folder }`, a second apart. The product then builds its indexes. */
export function plant(yard, copies) {
  for (const [index, { template, folder = "" }] of copies.entries()) {
    const uuid = uuidOf(seedId(index));
    const ageMs = (copies.length - index) * 1000;
    const text = template.text.replaceAll(template.uuid, uuid).replaceAll(template.id, seedId(index));
    mkdirSync(join(yard.queue, folder), { recursive: true });
    writeFileSync(join(yard.queue, folder, regularName(template.madeAt - ageMs, uuid)), earlier(text, ageMs));
    if (template.runs) symlinkSync(template.runs, join(yard.home, "runs", uuid));
  }
  for (const index of [".ids", ".marks"]) rmSync(join(yard.queue, index), { recursive: true, force: true });
  const { damaged } = JSON.parse(yard.run("list", "--json"));
  if (damaged?.length) throw new Error(`A copy is damaged: ${damaged[0].error}`);
  // Otherwise the first durable writes would wait for all of these.
  run(["sync", "--file-system", yard.queue], yard);
}

/** Of each ten tasks, one awaits review, one has not been started, and eight are accepted. */
export async function seededYard(size, config = {}) {
  const yard = newYard(config);
  const server = await yard.serve();
  const tasks = [await server.complete(), await server.submit({ start: false }), await server.complete()];
  await server.control("accept", tasks[2]);
  await server.close();
  await yard.atRest();
  const templates = tasks.map((task) => templateOf(yard, task));
  plant(
    yard,
    range(size).map((index) => ({ template: templates[Math.min(index % 10, 2)] })),
  );
  return yard;
}
