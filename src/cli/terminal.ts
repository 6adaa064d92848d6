// Text for a person at a terminal.
import { stripVTControlCharacters, styleText } from "node:util";

type Style = Parameters<typeof styleText>[0];

export const paint = (style: Style, text: string): string =>
  process.stdout.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text;

/** An agent's text must not move the cursor, retitle the window or reverse what is shown. */
export const harmless = (text: string): string =>
  text
    .replaceAll("\r\n", "\n")
    .replace(
      /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );

export const oneLine = (text: string): string => harmless(text).replace(/\s+/g, " ");

/** Cells must be harmless already, and may be painted. */
export function table(header: string[], rows: string[][]): string {
  const all = [header.map((cell) => paint("dim", cell)), ...rows];
  const width = (cell = "") => stripVTControlCharacters(cell).length;
  const widths = header.map((_, column) => all.reduce((most, row) => Math.max(most, width(row[column])), 0));
  const pad = (cell: string, column: number) => cell + " ".repeat((widths[column] ?? 0) - width(cell));
  return all.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

export const print = (text: string): void => void process.stdout.write(`${text}\n`);
