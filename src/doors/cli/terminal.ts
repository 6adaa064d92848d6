// Text for a person at a terminal.
import { stripVTControlCharacters, styleText } from "node:util";

export type Style = Parameters<typeof styleText>[0];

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

export const widthOf = (cell = ""): number => stripVTControlCharacters(cell).length;

/** In a pipe there is no limit, unless `COLUMNS` sets one. */
export const terminalWidth = (): number => process.stdout.columns || Number(process.env.COLUMNS) || Infinity;

/** Breaks between words only, so that an id or a path can still be copied. */
export function wrapped(text: string, width: number): string {
  const rows: string[] = [];
  for (const word of text.trim().split(" ")) {
    const longer = `${rows.at(-1)} ${word}`;
    if (rows.length > 0 && widthOf(longer) <= width) rows[rows.length - 1] = longer;
    else rows.push(word);
  }
  return rows.join("\n");
}

/** Cells must be harmless already, and may be painted. */
export function columns(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  const pad = (cell: string, column: number) => cell + " ".repeat((widths[column] ?? 0) - widthOf(cell));
  return rows.map((row) => row.map(pad).join("  ").trimEnd());
}

export const table = (header: string[], rows: string[][]): string =>
  columns([header.map((cell) => cell && paint("dim", cell)), ...rows]).join("\n");

/** A line for each name that has a value. */
export const fieldsText = (fields: Record<string, string | undefined>): string =>
  columns(
    Object.entries(fields).flatMap(([name, value]) => (value ? [[paint("dim", name), oneLine(value)]] : [])),
  ).join("\n");

export const indent = (text: string, by = "  "): string => text.replace(/^(?=.)/gm, by);

type Maybe = string | false | undefined;
export const lines = (...parts: Maybe[]): string => parts.filter(Boolean).join("\n");
export const paragraphs = (...parts: Maybe[]): string => parts.filter(Boolean).join("\n\n");

/** A heading over its lines, or nothing where there are none. */
export const section = (heading: string, body: string[], style: Style = "bold"): string =>
  body.length > 0 ? `${paint(style, heading)}\n${indent(body.join("\n"))}` : "";

export const print = (text: string): void => void process.stdout.write(`${text}\n`);

/** For progress, questions and advice, which stay out of the way of a redirected answer. */
export const say = (text: string): void =>
  void process.stderr.write(`${process.stderr.isTTY ? text : stripVTControlCharacters(text)}\n`);
