/** A small set of names and values shared by a schema and its instances, so that they often match. */
import { isArray, isObject, type Json } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";

const NAME_GROUPS: readonly (readonly string[])[] = [
  ["a", "b", "c", "d"],
  ["a", "b", "ab", "ba"],
  ["a", "A", "a ", "a\n", "aa"],
  ["a", "toString", "constructor", "__proto__", "valueOf", "hasOwnProperty"],
  ["a", "constructor", "__proto__"],
  ["a", "", "0", "1", "length", "-1"],
  ["a", "a/b", "a~b", "a~1b", "a.b", "%25", "a b", "#", '"', "\\", "'"],
  ["a", "\u00E9", "e\u0301", "😀", "\u0000"],
  ["a", "$ref", "$id", "id", "type", "properties", "enum", "$schema", "default"],
];

const NUMBER_GROUPS: readonly (readonly number[])[] = [
  [0, 1, 2, 3],
  [0, -0, 1, -1, -2, 10],
  [0.5, 1, 1.5, -0.5, 2.25],
  [0.1, 0.3, 0.07, 1.1, 19.99, 1e-8, -0.01],
  [255, 65_536, 2 ** 31, -(2 ** 31) - 1, 2 ** 32, 1e12 + 0.5, 2 ** 53 - 1],
  [1e21, -1e21, 1e308, 5e-324, 2 ** 53],
];

export const LETTERS: readonly string[] = ["a", "b", "A", "1", " ", "\n", "\u00E9", "\u0301", "€", "\u0000"];

/**
 * Maps each pattern to strings that match or almost match it. All patterns use the syntax that the specification
 * recommends.
 */
export const PATTERNS: ReadonlyMap<string, readonly string[]> = new Map([
  ["a", ["a", "ba", "bab", "b"]],
  ["^a", ["a", "ab", "ba"]],
  ["b$", ["b", "ab", "ba"]],
  ["^a$", ["a", "aa"]],
  ["^[a-c]+$", ["abc", "c", "d", ""]],
  ["^(a|b)*$", ["", "abba", "abc"]],
  ["^a|b$", ["ac", "cb", "cac"]],
  ["[^a]", ["a", "aa", "ab"]],
  ["^[0-9]{2,3}$", ["1", "12", "123", "1234"]],
  ["^a.b$", ["a-b", "a\nb", "ab"]],
  ["a\\.b", ["a.b", "a-b"]],
  ["^a/b", ["a/b", "ab"]],
  ["^\u00E9", ["\u00E9", "e\u0301"]],
  ["^.*$", ["", "a", "a\nb"]],
  [".+", ["", "\n", "a"]],
  ["^$", ["", "a"]],
  ["", ["", "a"]],
]);

export class ValuePool {
  readonly names: readonly string[];
  readonly numbers: readonly number[];
  private readonly hasLargeCounts: boolean;
  private readonly random: Random;

  constructor(random: Random) {
    this.random = random;
    const pickGroup = <Item>(groups: readonly Item[]): Item =>
      random.nextBoolean(0.25) ? groups[0] : random.pickItem(groups);
    this.names = random.shuffleItems([...pickGroup(NAME_GROUPS)]).slice(0, random.nextIntBetween(2, 4));
    this.numbers = pickGroup(NUMBER_GROUPS);
    this.hasLargeCounts = random.nextBoolean(0.12);
  }

  pickName(): string {
    return this.random.pickItem(this.names);
  }

  /** Returns one or more distinct names. */
  pickNames(): string[] {
    return this.random.shuffleItems([...this.names]).slice(0, this.random.pickItem([1, 1, 2, 3]));
  }

  /** Returns a small count, or occasionally one above the thresholds at which libraries switch algorithms. */
  pickCount(): number {
    return this.hasLargeCounts && this.random.nextBoolean(0.25) ? this.pickLargeCount() : this.random.nextIntBelow(4);
  }

  pickLargeCount(): number {
    return this.random.pickItem([5, 6, 9, 11, 17, 21, 33, 65, 101, 257]);
  }

  generateValue(depth = 2): Json {
    const { random } = this;
    const size = random.nextIntBelow(3);
    switch (random.nextIntBelow(depth > 0 ? 7 : 5)) {
      case 0:
        return random.pickItem([null, true, false, 0, ""]);
      case 1:
      case 2:
        return random.pickItem(this.numbers);
      case 3:
        return this.pickName();
      case 4:
        return random.pickItem<Json>([[], {}, "1", 1, null]);
      case 5:
        return Array.from({ length: size + 1 }, () => this.generateValue(depth - 1));
      default:
        return Object.fromEntries(this.pickNames().map((name) => [name, this.generateValue(depth - 1)]));
    }
  }

  /**
   * Returns a different value that a faulty comparison treats as equal to `value`, or an equal value that it treats as
   * different.
   */
  generateSimilarValue(value: Json): Json {
    const { random } = this;
    if (random.nextBoolean(0.1)) return random.pickItem([JSON.stringify(value), [value]]);
    if (isArray(value)) {
      const changesItem = value.length > 0 && random.nextBoolean(0.4);
      const index = random.nextIntBelow(value.length);
      if (changesItem) return value.with(index, this.generateSimilarValue(value[index]));
      return random.pickItem<Json>([
        value.toReversed(),
        value.slice(0, -1),
        [...value, null],
        { ...(value as object) },
      ]);
    }
    if (isObject(value)) return this.generateSimilarObject(Object.entries(value));
    if (typeof value === "string") {
      const number = Number.isFinite(Number(value)) ? Number(value) : null;
      return random.pickItem([
        value.toUpperCase(),
        `${value} `,
        value.normalize("NFD"),
        value.normalize(),
        number,
        [...value],
      ]);
    }
    if (typeof value === "number")
      return random.pickItem([-value, String(value), value !== 0, value + 1e-9, Math.trunc(value)]);
    return random.pickItem<Json>([Number(value), String(value), value === null ? false : null, value ? "1" : "", {}]);
  }

  private generateSimilarObject(entries: [string, Json][]): Json {
    const { random } = this;
    if (entries.length === 0) return random.pickItem<Json>([[], null, { [this.pickName()]: null }]);
    const [[key, first], ...rest] = entries;
    const variants: [string, Json][][] = [
      entries.toReversed(),
      entries.toReversed(),
      rest,
      [...entries, [this.pickName(), null]],
      [[this.pickName(), first], ...rest],
      [[key, this.generateSimilarValue(first)], ...rest],
    ];
    return random.nextBoolean(0.1) ? entries.map(([, value]) => value) : Object.fromEntries(random.pickItem(variants));
  }
}
