/** Up to this length, `String.fromCharCode` with spread arguments is faster than decoding the buffer. */
const MAX_SPREAD_LENGTH = 48;

/** A reusable buffer of UTF-16 code units, which reduces garbage collection. */
export class StringBuilder {
  private codeUnits = new Uint16Array(4096);
  private bytes = Buffer.from(this.codeUnits.buffer);
  private readonly argumentArrays = Array.from({ length: MAX_SPREAD_LENGTH + 1 }, (_, length) =>
    Array.from({ length }, () => 0),
  );

  /** Writes `codePoint` at `index`, and returns the index after it. */
  writeCodePoint(index: number, codePoint: number): number {
    if (index + 2 > this.codeUnits.length) this.growBuffer();
    if (codePoint <= 0xffff) {
      this.codeUnits[index] = codePoint;
      return index + 1;
    }
    this.codeUnits[index] = 0xd7c0 + (codePoint >> 10);
    this.codeUnits[index + 1] = 0xdc00 + (codePoint & 0x3ff);
    return index + 2;
  }

  /**
   * Writes `count` characters sampled from `codePoints` by a linear congruential generator seeded with `seed`. Returns
   * the end index.
   */
  writeRandomRun(index: number, count: number, codePoints: readonly number[], seed: number): number {
    let end = index;
    for (let remaining = count, lcgState = seed; remaining > 0; remaining--) {
      lcgState = (Math.imul(lcgState, 1664525) + 1013904223) | 0;
      end = this.writeCodePoint(end, codePoints[((lcgState >>> 20) * codePoints.length) >>> 12]);
    }
    return end;
  }

  buildString(end: number): string {
    if (end > MAX_SPREAD_LENGTH) return this.bytes.toString("utf16le", 0, 2 * end);
    const { codeUnits } = this;
    const argumentArray = this.argumentArrays[end];
    for (let index = 0; index < end; index++) argumentArray[index] = codeUnits[index];
    return String.fromCharCode(...argumentArray);
  }

  private growBuffer(): void {
    const codeUnits = new Uint16Array(2 * this.codeUnits.length);
    codeUnits.set(this.codeUnits);
    this.codeUnits = codeUnits;
    this.bytes = Buffer.from(codeUnits.buffer);
  }
}
