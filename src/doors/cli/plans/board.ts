// At a terminal, a line for each task that is redrawn in place. In a pipe, a plain line for each change.
import { dollars, duration } from "../../../core/figures.ts";
import type { Standing } from "../../../core/plan/standing.ts";
import { clip } from "../../../core/text.ts";
import { canRedraw, FRAME_MS, spinnerAt } from "../render/spinner.ts";
import { oneLine, paint, type Style, say } from "../terminal.ts";
import type { Progress, TaskLine } from "./progress.ts";

/** Where not all tasks fit on the screen, those come first that come first here. */
const LOOKS: Record<Standing, { sign?: string; style: Style }> = {
  needy: { sign: "!", style: "yellow" },
  working: { style: "cyan" },
  waiting: { sign: "·", style: "dim" },
  stranded: { sign: "✗", style: "red" },
  held: { sign: "‖", style: "yellow" },
  queued: { sign: "·", style: "dim" },
  done: { sign: "✓", style: "green" },
  discarded: { sign: "-", style: "dim" },
};

function fitting(tasks: TaskLine[], room: number): TaskLine[] {
  const order = Object.keys(LOOKS);
  const first = new Set(
    tasks.toSorted((a, b) => order.indexOf(a.standing) - order.indexOf(b.standing)).slice(0, room),
  );
  return tasks.filter((task) => first.has(task));
}

function screenOf({ id, summary, tasks }: Progress, elapsedMs: number, isLast: boolean): string[] {
  const [width, height] = [process.stderr.columns || 80, process.stderr.rows || 24];
  const shown = fitting(tasks, Math.max(height - 4, 1));
  const idWidth = Math.max(...shown.map((task) => task.id.length));
  const rows = shown.map(({ id: name, standing, status, since, doing, cost }) => {
    const { sign = spinnerAt(elapsedMs), style } = LOOKS[standing];
    const facts = [status, since && duration(Date.now() - since), cost !== undefined && dollars(cost)].filter(
      Boolean,
    );
    const text = `${name.padEnd(idWidth)}  ${oneLine(facts.join(", "))}${doing ? `  ${oneLine(doing)}` : ""}`;
    return `${paint(style, sign)} ${clip(text, width - 3)}`;
  });
  const left = tasks.length - shown.length;
  const foot = `${id}: ${summary}, ${duration(elapsedMs)}${isLast ? "" : "; Ctrl-C leaves it running"}`;
  return [
    ...rows,
    ...(left > 0 ? [paint("dim", `  and ${left} more`)] : []),
    paint("bold", clip(foot, width - 1)),
  ];
}

function redrawn() {
  const start = performance.now();
  let progress: Progress | undefined;
  let drawn = 0;
  function draw(isLast = false): void {
    if (!progress) return;
    const screen = screenOf(progress, performance.now() - start, isLast);
    const up = drawn > 0 ? `\x1b[${drawn}A` : "";
    // With wrapping off, a line of wide characters cannot take two rows.
    process.stderr.write(`\x1b[?7l\r${up}${screen.map((line) => `${line}\x1b[K\n`).join("")}\x1b[J\x1b[?7h`);
    drawn = screen.length;
  }
  const timer = setInterval(draw, FRAME_MS).unref();
  return {
    show(latest: Progress): void {
      progress = latest;
    },
    end(): void {
      clearInterval(timer);
      draw(true);
    },
  };
}

function plainLines() {
  const said = new Map<string, string>();
  return {
    show({ summary, tasks }: Progress): void {
      for (const { id, standing, status } of tasks) {
        if (standing === "queued" || standing === "waiting" || said.get(id) === status) continue;
        said.set(id, status);
        say(oneLine(`${id}: ${status} (${summary})`));
      }
    },
    end(): void {},
  };
}

export const liveBoard = () => (canRedraw() ? redrawn() : plainLines());
