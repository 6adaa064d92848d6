/** Keeps the start and the end of an output of any size. */
export class Excerpt {
  #head = Buffer.alloc(0);
  #tail = Buffer.alloc(0);
  #bytes = 0;

  constructor(
    private readonly headBytes: number,
    private readonly tailBytes: number,
  ) {}

  push(chunk: Buffer): void {
    this.#bytes += chunk.length;
    const room = this.headBytes - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    this.#tail = Buffer.concat([this.#tail, chunk.subarray(room).subarray(-this.tailBytes)]).subarray(
      -this.tailBytes,
    );
  }

  toString(): string {
    const skipped = this.#bytes - this.#head.length - this.#tail.length;
    const gap = skipped > 0 && this.headBytes > 0 ? `\n[… ${skipped} bytes left out …]\n` : "";
    return Buffer.concat([this.#head, Buffer.from(gap), this.#tail]).toString();
  }
}
