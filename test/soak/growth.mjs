import { readFileSync } from "node:fs";

const MB = 1024 * 1024;
/** Code that is loaded or compiled late, and caches that fill up to their bounds. */
const HEAP_SLACK_BYTES = 4 * MB;
/** A process keeps one row for each task that exists. */
const HEAP_BYTES_PER_TASK = 2048;
const DESCRIPTORS_SLACK = 4;

/** Compares the second quarter of a process's life with the last. A leak raises even the lowest sample. */
export function checkGrowth({ name, samples: path }, { stories, fault }) {
  const samples = readFileSync(path, "utf8").trim().split("\n").map(JSON.parse);
  const quarter = Math.ceil(samples.length / 4);
  const [heap, rss, descriptors] = ["heap", "rss", "descriptors"].map((key) =>
    [samples.slice(quarter, 2 * quarter), samples.slice(-quarter)].map((part) =>
      Math.min(...part.map((sample) => sample[key])),
    ),
  );
  const inMb = (pair) => `${pair.map((bytes) => (bytes / MB).toFixed(1)).join(" to ")} MB`;
  const line = `${name}: heap ${inMb(heap)}, resident ${inMb(rss)}, descriptors ${descriptors.join(" to ")}`;
  const hasGrown =
    heap[1] - heap[0] > HEAP_SLACK_BYTES + stories.size * HEAP_BYTES_PER_TASK ||
    descriptors[1] - descriptors[0] > DESCRIPTORS_SLACK;
  if (hasGrown) fault(`It grows. ${line}`);
  return line;
}
