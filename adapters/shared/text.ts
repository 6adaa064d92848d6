import type { Readable } from "node:stream";

/** Keeps the start and the end of a text that is longer than `max`. */
export function clip(text: string, max: number): string {
  if (text.length <= max) return text;
  const half = Math.floor(max / 2);
  return `${text.slice(0, half)}\n[… cut …]\n${text.slice(-half)}`;
}

/** Collects a stream's text in flat memory, keeping its start and its end. */
export class BoundedText {
  private text = "";

  constructor(private readonly max: number) {}

  add(piece: string) {
    this.text += piece;
    // Clipping at twice the limit keeps the copying in proportion to the input.
    if (this.text.length > 2 * this.max) this.text = clip(this.text, this.max);
  }

  toString(): string {
    return clip(this.text, this.max);
  }
}

/** Not `readline`, which in newer versions of Node also breaks at U+2028, a legal character in JSON text. */
export function eachLine(stream: Readable, onLine: (line: string) => void) {
  let open = "";
  stream.setEncoding("utf8");
  stream.on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = open + lines[0];
    open = lines.pop() ?? "";
    for (const line of lines) onLine(line);
  });
  stream.on("end", () => {
    if (open) onLine(open);
  });
}

/** The object on a line, or nothing when the line is noise. */
export function parseObject(line: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(line);
    return value && typeof value === "object" && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export const paragraphs = (...texts: (string | null | undefined)[]) => texts.filter(Boolean).join("\n\n");

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
