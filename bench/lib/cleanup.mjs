// Whatever a group starts or makes is undone when it ends, fails or is interrupted.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const steps = [];
let cleaning = Promise.resolve();

export const atEnd = (step) => steps.push(step);

/** Last first. A second call waits for the first, so no folder goes before its processes. */
export function cleanUp() {
  cleaning = cleaning.then(async () => {
    while (steps.length > 0) {
      try {
        await steps.pop()();
      } catch (error) {
        console.error(error);
        process.exitCode = 1;
      }
    }
  });
  return cleaning;
}

export function newFolder() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "taskyard-bench-")));
  atEnd(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 }));
  return path;
}
