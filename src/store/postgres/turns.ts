/** Lets `width` callers work at once. The rest wait, in the order in which they came. */
export class Turns {
  readonly #waiting: (() => void)[] = [];
  #working = 0;

  constructor(private readonly width = 1) {}

  get isIdle(): boolean {
    return this.#working === 0;
  }

  async take<T>(work: () => T | Promise<T>): Promise<T> {
    if (this.#working < this.width) this.#working++;
    else await new Promise<void>((go) => this.#waiting.push(go));
    try {
      return await work();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#working--;
    }
  }
}

/** One caller at a time for each key. */
export class KeyedTurns {
  readonly #turns = new Map<string, Turns>();

  async take<T>(key: string, work: () => Promise<T>): Promise<T> {
    const turns = this.#turns.get(key) ?? new Turns();
    this.#turns.set(key, turns);
    try {
      return await turns.take(work);
    } finally {
      if (turns.isIdle && this.#turns.get(key) === turns) this.#turns.delete(key);
    }
  }
}
