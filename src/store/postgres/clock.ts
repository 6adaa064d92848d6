/** The database's time in ms, as an SQL expression. */
export const NOW = "floor(extract(epoch FROM clock_timestamp()) * 1000)::float8";

const TRUSTED_MS = 5000;

/** The database's clock: its last reading, plus the time that has passed here since. Never ahead of it. */
export class Clock {
  #offset = 0;
  #readAt = -Infinity;

  constructor(private readonly read: () => Promise<number>) {}

  async now(): Promise<number> {
    if (this.#isStale) this.note(await this.read());
    return Math.floor(performance.now() + this.#offset);
  }

  /** Returns the reading. One that was slow to arrive does not turn the clock back. */
  note(reading: number): number {
    const at = performance.now();
    if (!this.#isStale && reading - at <= this.#offset) return reading;
    this.#offset = reading - at;
    this.#readAt = at;
    return reading;
  }

  get #isStale(): boolean {
    return performance.now() - this.#readAt > TRUSTED_MS;
  }
}
