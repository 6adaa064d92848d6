// Reads the style that Taskyard writes in a fraction of the time of a YAML parser, which then need not even be
// loaded. It takes only text that every parser reads the same way, and gives up on anything else.
import { DEPTH_MAX, isMapping, KEY_CHARS_MAX } from "./own-style.ts";
import { readPlain, UNPRINTABLE } from "./scalars.ts";

const [NEWLINE, SPACE, QUOTE, DASH, COLON] = [10, 32, 34, 45, 58];

// Each is tried at the reader's place.
const WORD = /[a-z\d][\w-]*/iy;
const QUOTED = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"/y;
const SIMPLY_QUOTED = /"[ !#-[\]-~]*"\n/y;
const PLAIN = /(?:-?[\w.][\w.+-]*|\d[\d-]+ [\d:.+]+\d)\n/y;
const EMPTY = /\[\]|\{\}/y;

/** Made once, since a stack trace would cost more than the reading. */
const OTHER_STYLE = new Error("another style");

class Reader {
  #at = 0;
  /** That of the line on which the reader stands, or -1 at the end. */
  #indent = 0;

  constructor(private readonly text: string) {}

  whole(): unknown {
    const value = this.#value(0, 0);
    return this.#indent < 0 ? value : undefined;
  }

  /** `column` is where the reader stands on its line. */
  #value(column: number, depth: number): unknown {
    if (depth >= DEPTH_MAX) throw OTHER_STYLE;
    if (this.#isAtItem()) return this.#list(column, depth);
    const end = this.#endOf(this.#next() === QUOTE ? QUOTED : WORD);
    return end > 0 && this.text.charCodeAt(end) === COLON ? this.#mapping(column, depth) : this.#scalar();
  }

  #list(column: number, depth: number): unknown[] {
    const items = [];
    do {
      this.#at += 2;
      items.push(this.#value(column + 2, depth + 1));
    } while (this.#indent === column && this.#isAtItem());
    return items;
  }

  #mapping(column: number, depth: number): Record<string, unknown> {
    const mapping: Record<string, unknown> = {};
    do {
      const isQuoted = this.#next() === QUOTE;
      const key = isQuoted ? this.#quoted() : this.#take(WORD);
      // `"1"` does not repeat `1`, and `__proto__` cannot be assigned.
      if (this.#next() !== COLON || (isQuoted && key in mapping)) throw OTHER_STYLE;
      this.#at++;
      mapping[key] = this.#afterColon(column, depth + 1);
    } while (this.#indent === column);
    return mapping;
  }

  #afterColon(column: number, depth: number): unknown {
    if (this.#next() === SPACE) {
      this.#at++;
      return this.#scalar();
    }
    this.#endLine();
    if (this.#indent === column && this.#isAtItem()) return this.#value(column, depth);
    if (this.#indent === column + 2) return this.#value(column + 2, depth);
    throw OTHER_STYLE;
  }

  #scalar(): unknown {
    const { text } = this;
    const start = this.#at;
    const isQuoted = this.#next() === QUOTE;
    const end = this.#endOf(isQuoted ? SIMPLY_QUOTED : PLAIN) - 1;
    let value: unknown;
    if (end > 0) {
      value = isQuoted ? text.slice(start + 1, end - 1) : readPlain(text.slice(start, end));
      this.#at = end;
    } else value = isQuoted ? this.#quoted(Infinity) : this.#take(EMPTY) === "[]" ? [] : {};
    this.#endLine();
    return value;
  }

  #quoted(charsMax = KEY_CHARS_MAX): string {
    const source = this.#take(QUOTED, charsMax);
    if (source.search(UNPRINTABLE) >= 0) throw OTHER_STYLE;
    return JSON.parse(source);
  }

  #take(pattern: RegExp, charsMax = KEY_CHARS_MAX): string {
    const start = this.#at;
    this.#at = this.#endOf(pattern);
    if (this.#at === 0 || this.#at - start > charsMax) throw OTHER_STYLE;
    return this.text.slice(start, this.#at);
  }

  #endLine(): void {
    if (this.#next() !== NEWLINE) throw OTHER_STYLE;
    const start = ++this.#at;
    if (start === this.text.length) {
      this.#indent = -1;
      return;
    }
    while (this.#next() === SPACE) this.#at++;
    this.#indent = this.#at - start;
  }

  /** 0 where it does not match. */
  #endOf(pattern: RegExp): number {
    pattern.lastIndex = this.#at;
    return pattern.test(this.text) ? pattern.lastIndex : 0;
  }

  #next(): number {
    return this.text.charCodeAt(this.#at);
  }

  #isAtItem(): boolean {
    return this.#next() === DASH && this.text.charCodeAt(this.#at + 1) === SPACE;
  }
}

/** The data of a mapping, or undefined for text in another style. */
export function readOwnStyle(text: string): Record<string, unknown> | undefined {
  try {
    const data = new Reader(text).whole();
    return isMapping(data) ? data : undefined;
  } catch {
    return undefined;
  }
}
