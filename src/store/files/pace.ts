import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 8;

/** For a long loop of synchronous steps: awaited at each step, it lets other calls be served. */
export function pacer(): () => Promise<void> | undefined {
  let sliceEnds = performance.now() + SLICE_MS;
  return () => {
    if (performance.now() < sliceEnds) return undefined;
    return nextTurn().then(() => {
      sliceEnds = performance.now() + SLICE_MS;
    });
  };
}
