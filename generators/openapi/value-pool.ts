/**
 * The strings and numbers that one sequence has sent. Later arguments reuse or derive from them, because an unrelated
 * value matches no stored data in a filter, a search or a comparison.
 */
import type { Json, JsonNode } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { deriveNumber, deriveString } from "../schema/values/derived.ts";
import { getNoun } from "./links.ts";

const REUSE_PROBABILITIES = [0, 0.3, 0.7];
/**
 * Body values are reused less often, because most are stored, and equal values would mask an update that has no effect.
 */
const BODY_REUSE_FACTOR = 1 / 3;
const SAME_NAME_PROBABILITY = 0.7;
const SUBSTRING_PROBABILITY = 0.25;
const SMALL_NUMBER_PROBABILITY = 0.4;
const SMALL_NUMBER_MAX = 4;

/** Returns the same key for `label` and for an item of `labels`. */
function getNameKey({ path, value }: JsonNode): string {
  return `${typeof value} ${getNoun(path.findLast((segment) => typeof segment === "string") as string)}`;
}

function pickSubstring(text: string, random: Random): string {
  const characters = [...text];
  const start = random.nextIntBelow(characters.length);
  return characters.slice(start, start + 1 + random.nextIntBelow(characters.length - start)).join("");
}

export class ValuePool {
  /** Each value is stored under two keys: its type, and its type with its name. */
  private readonly values = new Map<string, Json[]>();
  private readonly reuseProbability: number;
  private readonly random: Random;

  constructor(random: Random) {
    this.random = random;
    this.reuseProbability = random.pickItem(REUSE_PROBABILITIES);
  }

  addValue(scalar: JsonNode): void {
    if (this.reuseProbability === 0) return;
    for (const key of [typeof scalar.value, getNameKey(scalar)]) this.values.getOrInsert(key, []).push(scalar.value);
  }

  /**
   * Returns a possibly invalid replacement for `scalar`, or undefined. If `isExact` is true, it uses only values with
   * the same name.
   */
  pickValue(scalar: JsonNode, isExact: boolean): Json | undefined {
    const { random } = this;
    const isQuery = scalar.path[0] === "query";
    // A page size or an offset has an effect only if it is near the number of resources.
    if (isQuery && typeof scalar.value === "number" && !isExact && random.nextBoolean(SMALL_NUMBER_PROBABILITY))
      return random.nextIntBelow(SMALL_NUMBER_MAX + 1);
    if (!random.nextBoolean(this.reuseProbability * (scalar.path[0] === "body" ? BODY_REUSE_FACTOR : 1)))
      return undefined;
    const namesakes = this.values.get(getNameKey(scalar));
    if (namesakes && (isExact || random.nextBoolean(SAME_NAME_PROBABILITY))) return random.pickItem(namesakes);
    const candidates = namesakes ?? this.values.get(typeof scalar.value);
    if (isExact || !candidates) return undefined;
    const earlier = random.pickItem(candidates);
    if (typeof earlier === "number") return deriveNumber(earlier, random.pickItem(candidates) as number, 1, random);
    if (typeof earlier !== "string") return earlier;
    return deriveString(
      isQuery && random.nextBoolean(SUBSTRING_PROBABILITY) ? pickSubstring(earlier, random) : earlier,
      random,
    );
  }
}
