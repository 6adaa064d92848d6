// A figure is `{ name, unit, ours, against: [name, value], target }`, and the last two may be absent.
// Its target bounds the ratio to the yardstick or, with no yardstick, our value itself.

/** Skips the rest of a group. */
export class MissingTool extends Error {}

export const atMost = (bound) => ({ sign: "≤", bound, isMet: (value) => value <= bound });
export const atLeast = (bound) => ({ sign: "≥", bound, isMet: (value) => value >= bound });
export const below = (bound) => ({ sign: "<", bound, isMet: (value) => value < bound });

export const count = (number) => number.toLocaleString("en");
const rounded = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });

function cellsOf({ name, unit = "ms", ours, against, target }) {
  const amount = (value) => `${rounded(value)} ${unit}`;
  const judged = against ? ours / against[1] : ours;
  const asJudged = against ? (ratio) => `${rounded(ratio)}x` : amount;
  return [
    name,
    amount(ours),
    against ? `${against[0]}: ${amount(against[1])}` : "",
    against ? asJudged(judged) : "",
    target ? `${target.sign} ${asJudged(target.bound)}` : "",
    target ? (target.isMet(judged) ? "met" : "MISSED") : "",
  ];
}

/** Markdown, with its columns in line. */
export function tableOf(figures) {
  const head = ["Figure", "Ours", "Yardstick", "Ratio", "Target", "Result"];
  const rows = figures.map(cellsOf);
  const widths = head.map((title, i) => Math.max(title.length, ...rows.map((row) => row[i].length)));
  return [head, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |`)
    .join("\n");
}
