// Progress on stderr. At a terminal its last line is redrawn, so that a silent agent does not look hung.

import { duration } from "../../../core/figures.ts";
import { clip } from "../../../core/text.ts";
import { oneLine, paint, say } from "../terminal.ts";
import { canRedraw, FRAME_MS, spinnerAt } from "./spinner.ts";

export function liveLine() {
  const { stderr } = process;
  const isLive = canRedraw();
  const start = performance.now();
  let status = "";
  const erase = () => isLive && stderr.write("\r\x1b[K");
  function draw(): void {
    if (!isLive || !status) return;
    const elapsed = performance.now() - start;
    const line = clip(
      `${spinnerAt(elapsed)} ${duration(elapsed)}  ${oneLine(status)}`,
      (stderr.columns || 80) - 1,
    );
    stderr.write(`\r${paint("dim", line)}\x1b[K`);
  }
  const timer = setInterval(draw, FRAME_MS).unref();
  return {
    show(text: string): void {
      status = text;
    },
    say(text: string): void {
      if (!text) return;
      erase();
      say(text);
    },
    end(): void {
      clearInterval(timer);
      erase();
    },
  };
}
