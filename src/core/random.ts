const TWO_TO_32 = 2 ** 32;

/** Hashes integers of up to 53 bits into one 32-bit seed, so that adjacent inputs produce unrelated streams. */
export function mixSeed(...components: readonly number[]): number {
  let hash = 0x9e3779b9;
  for (const component of components) {
    for (const word of [component | 0, Math.floor(component / TWO_TO_32) | 0]) {
      hash = Math.imul(hash ^ word ^ (hash >>> 16), 0x85ebca6b);
      hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35) + 0x7f4a7c15;
    }
  }
  return (hash ^ (hash >>> 16)) >>> 0;
}

/** A seeded PRNG (sfc32), about 50 times cheaper per value than fast-check's arbitraries. */
export class Random {
  // The state is a typed array, because some builds of V8 box 32-bit values in object fields.
  private readonly state = new Int32Array(4);

  /** The stream depends on every component of `seed`, so `new Random(seed, batchIndex)` needs no further mixing. */
  constructor(...seed: readonly number[]) {
    for (let word = 0; word < 3; word++) this.state[word] = mixSeed(word, ...seed);
    for (let round = 0; round < 8; round++) this.nextUint32();
  }

  nextUint32(): number {
    const state = this.state;
    const b = state[1];
    const c = state[2];
    const result = (((state[0] + b) | 0) + state[3]++) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + result;
    return result >>> 0;
  }

  /** Returns a uniform value in [0, 1) with 53 random bits. */
  nextFloat(): number {
    return ((this.nextUint32() >>> 5) * 2 ** 26 + (this.nextUint32() >>> 6)) / 2 ** 53;
  }

  /** Returns an integer from 0 to `bound - 1`. */
  nextIntBelow(bound: number): number {
    return Math.floor((bound > 2 ** 24 ? this.nextFloat() : this.nextUint32() / TWO_TO_32) * bound);
  }

  /** Returns an integer from `min` to `max`, inclusive. */
  nextIntBetween(min: number, max: number): number {
    return min + this.nextIntBelow(max - min + 1);
  }

  nextBoolean(probability: number): boolean {
    return this.nextUint32() < probability * TWO_TO_32;
  }

  pickItem<Item>(items: readonly Item[]): Item {
    return items[this.nextIntBelow(items.length)];
  }

  shuffleItems<Item>(items: Item[]): Item[] {
    for (let index = items.length - 1; index > 0; index--) {
      const swapIndex = this.nextIntBelow(index + 1);
      [items[index], items[swapIndex]] = [items[swapIndex], items[index]];
    }
    return items;
  }

  /**
   * Returns a non-empty random subset of `items`. For swarm testing, in which a batch concentrates on a few features.
   */
  pickSubset<Item>(items: readonly Item[]): Item[] {
    const probability = this.pickItem([0.2, 0.5, 1]);
    const selected = items.filter(() => this.nextBoolean(probability));
    return selected.length > 0 ? selected : [this.pickItem(items)];
  }
}
