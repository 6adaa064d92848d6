const isHighSurrogate = (code: number) => code >= 0xd800 && code <= 0xdbff;

/** The first `length` UTF-16 units, less half a character at the end. */
export const head = (text: string, length: number): string =>
  text.slice(0, length < text.length && isHighSurrogate(text.charCodeAt(length - 1)) ? length - 1 : length);

export const clip = (text: string, length: number): string =>
  text.length <= length ? text : `${head(text, length - 1)}…`;

export const firstLine = (text: string): string => /\S.*/.exec(text)?.[0].trimEnd() ?? "";

export const summaryOf = (text: string): string => clip(firstLine(text), 120);

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? "");

/** A start of `text` that takes at most `bytes` as a JSON string, and not much less. */
export function headWithin(text: string, bytes: number): string {
  let start = head(text, Math.max(bytes - 2, 0));
  for (let size = jsonBytes(start); size > bytes && start; size = jsonBytes(start)) {
    start = head(start, Math.floor((start.length * Math.max(bytes, 0)) / size));
  }
  return start;
}

/** At most `count` items, and one more that says how many are left out. */
export const few = (items: string[], count: number): string[] =>
  items.length <= count ? items : [...items.slice(0, count), `and ${items.length - count} more`];

/** One word for a POSIX shell, whatever it holds. */
export const shellQuoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** As a person would type it: in quotes only where it needs them. */
export const shellWord = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellQuoted(word));

export const shellLine = (words: (string | number)[]): string => words.map(String).map(shellWord).join(" ");

export const bullets = (items: string[]): string => items.map((item) => `- ${item}`).join("\n");

/** Markdown under a heading, or nothing where no part has text. */
export function section(title: string, ...parts: (string | false | undefined)[]): string {
  const body = parts.filter(Boolean).join("\n\n");
  return body && `## ${title}\n\n${body}`;
}
