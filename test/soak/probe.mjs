// Loaded into the processes that are never killed. Only after a collection does the heap show a leak.
import { appendFileSync, readdirSync } from "node:fs";

process.on("SIGUSR2", () => {
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  const sample = { heap: heapUsed + external, rss, descriptors: readdirSync("/proc/self/fd").length };
  appendFileSync(process.env.SOAK_SAMPLES, `${JSON.stringify(sample)}\n`);
});
