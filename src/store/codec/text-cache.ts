/** Remembers what was made of the most recently used texts. The text is the key, so nothing goes stale. */
export class TextCache<T> {
  readonly #values = new Map<string, T>();
  #chars = 0;

  constructor(private readonly charsMax: number) {}

  get(text: string): T | undefined {
    const value = this.#values.get(text);
    return value === undefined ? undefined : this.set(text, value);
  }

  delete(text: string): void {
    if (this.#values.delete(text)) this.#chars -= text.length;
  }

  set(text: string, value: T): T {
    this.delete(text);
    this.#chars += text.length;
    this.#values.set(text, value);
    if (this.#chars <= this.charsMax) return value;
    // By halves, since finding a Map's first key steps over every deleted one.
    for (const oldest of this.#values.keys()) {
      if (this.#chars <= this.charsMax / 2 || this.#values.size === 1) break;
      this.delete(oldest);
    }
    return value;
  }
}
