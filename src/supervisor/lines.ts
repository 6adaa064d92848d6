const NEWLINE = 0x0a;

/** Splits a stream into lines. Unlike readline, it never holds more than `bytesMax` of one. */
export class Lines {
  #held: Buffer[] = [];
  #heldBytes = 0;
  overflowed = false;

  constructor(private readonly bytesMax: number) {}

  /** The lines that this chunk completes. Nothing more comes once a line has been too long. */
  push(chunk: Buffer): string[] {
    if (this.overflowed) return [];
    const first = chunk.indexOf(NEWLINE);
    this.overflowed = this.#heldBytes + (first === -1 ? chunk.length : first) > this.bytesMax;
    if (this.overflowed) return [];
    const last = chunk.lastIndexOf(NEWLINE);
    const lines = last === -1 ? [] : this.#release(chunk.subarray(0, last)).split("\n");
    this.#held.push(chunk.subarray(last + 1));
    this.#heldBytes += chunk.length - last - 1;
    return lines;
  }

  /** A last line with no newline. */
  end(): string[] {
    return this.overflowed ? [] : [this.#release(Buffer.alloc(0))];
  }

  #release(tail: Buffer): string {
    const text = Buffer.concat([...this.#held, tail]).toString();
    this.#held = [];
    this.#heldBytes = 0;
    return text;
  }
}
