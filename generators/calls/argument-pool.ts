/**
 * Stores the arguments of the earlier calls of one sequence, so that later calls can reuse their keys, indexes and
 * records.
 */
import { isArray, type Json, type JsonObject, replaceValueAt } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";

/** The probability that a reused value may come from another argument index or property name. */
const OTHER_POSITION_PROBABILITY = 0.15;
const NEIGHBOR_PROBABILITIES = [0, 0, 0.1, 0.3];
/**
 * Distributions of the new numbers at one position. `free` uses the schema's numbers, which cluster at its limits and
 * repeat. `spread` picks evenly between the earlier numbers. `ascending` and `descending` model sorted keys and
 * timestamps.
 */
const NUMBER_PATTERNS = ["free", "free", "free", "spread", "spread", "spread", "ascending", "descending"] as const;
/** Choices for the maximum number of values at one position. With few keys, every call interacts with the others. */
const KEY_COUNTS = [1, 2, 4, Infinity, Infinity, Infinity, Infinity, Infinity];
/** Choices for the probability that a call repeats the previous call's value at the same position. */
const REPEAT_PROBABILITIES = [0, 0.1, 0.1, 0.5];
/**
 * Factors of the reuse probability for arguments after the first. Those are usually payloads, and equal payloads mask a
 * stale value.
 */
const PAYLOAD_REUSE_FACTORS = [0.1, 0.1, 0.5, 1];
/** Only this many members of a container, down to the depth limit, are reused or replaced. */
const EDITED_MEMBERS_MAX = 6;
const EDITED_DEPTH_MAX = 3;

/** An argument index or a property name. */
type Position = string | number;

/** The values of one type at one position. */
interface ValueList {
  readonly values: Json[];
  lastUsed: Json | undefined;
  /** The minimum and maximum of the new numbers generated so far. */
  min: number;
  max: number;
}

/** The parameters that control how one call reuses values from the pool. */
export interface ReusePolicy {
  readonly reuseProbability: number;
  /** The probability that a new value is added to the pool. */
  readonly recordProbability: number;
  /** If set, each key argument is the pool value at this index, so that consecutive calls visit all keys. */
  readonly sweepIndex?: number;
}

/** Maps the first members of a container at `depth`. Returns `value` itself if none changes. */
export function mapMembers(value: Json, depth: number, mapMember: (member: Json, key: Position) => Json): Json {
  if (typeof value !== "object" || value === null || depth >= EDITED_DEPTH_MAX) return value;
  const keys = isArray(value) ? undefined : Object.keys(value);
  let mapped: Json = value;
  for (let index = 0; index < Math.min(EDITED_MEMBERS_MAX, (keys ?? (value as Json[])).length); index++) {
    const key = keys ? keys[index] : index;
    const member = (value as JsonObject)[key];
    const mappedMember = mapMember(member, key);
    if (mappedMember !== member) mapped = replaceValueAt(mapped, [key], mappedMember);
  }
  return mapped;
}

/** Prefers the newest and the oldest items, which a cache, a stack or a queue treats specially. */
export function pickEarlierItem<Item>(items: readonly Item[], random: Random): Item | undefined {
  const choice = random.nextIntBelow(8);
  return choice === 0 ? items[0] : choice === 1 ? items[items.length - 1] : random.pickItem(items);
}

function getTypeIndex(value: Json): number {
  return typeof value === "number" ? 0 : typeof value === "string" ? 1 : isArray(value) ? 2 : 3;
}

export class ArgumentPool {
  /** The largest number of values at one position. */
  keyCount = 0;
  /** `listsByPosition` and `allValues` are indexed by `getTypeIndex`. */
  private readonly listsByPosition: Map<Position, ValueList>[] = [];
  private readonly allValues: Json[][] = [[], [], [], []];
  private readonly random: Random;
  private readonly neighborProbability: number;
  private readonly numberPattern: (typeof NUMBER_PATTERNS)[number];
  readonly keyCountMax: number;
  private readonly repeatProbability: number;
  private readonly payloadReuseFactor: number;

  constructor(random: Random) {
    this.random = random;
    this.neighborProbability = random.pickItem(NEIGHBOR_PROBABILITIES);
    this.numberPattern = random.pickItem(NUMBER_PATTERNS);
    this.keyCountMax = random.pickItem(KEY_COUNTS);
    this.repeatProbability = random.pickItem(REPEAT_PROBABILITIES);
    this.payloadReuseFactor = random.pickItem(PAYLOAD_REUSE_FACTORS);
  }

  /** Makes a number or a string, such as the capacity passed to a constructor, available at every position. */
  addValue(value: Json): void {
    if (typeof value !== "boolean" && value !== null) this.allValues[getTypeIndex(value)].push(value);
  }

  /**
   * Returns `fresh`, an earlier value, or a copy of `fresh` with some members replaced by earlier values. The result
   * may be invalid.
   */
  pickValue(fresh: Json, position: Position, policy: ReusePolicy, depth = 1): Json {
    if (typeof fresh === "boolean" || fresh === null) return fresh;
    const typeIndex = getTypeIndex(fresh);
    this.listsByPosition[typeIndex] ??= new Map();
    let list = this.listsByPosition[typeIndex].get(position);
    if (!list) {
      list = { values: [], lastUsed: undefined, min: Infinity, max: -Infinity };
      this.listsByPosition[typeIndex].set(position, list);
    }
    const isPayload = typeof position === "number" && (position > 0 || depth > 1);
    const earlier = this.pickEarlierValue(list, typeIndex, isPayload, policy);
    if (earlier !== undefined && !this.random.nextBoolean(this.neighborProbability)) {
      list.lastUsed = earlier;
      return earlier;
    }
    const value =
      typeof fresh === "object"
        ? mapMembers(fresh, depth, (member, key) => this.pickValue(member, key, policy, depth + 1))
        : earlier !== undefined
          ? this.createNeighbor(earlier, fresh)
          : typeof fresh === "number"
            ? this.pickNewNumber(list, fresh, isPayload)
            : fresh;
    list.lastUsed = value;
    if (list.values.length === 0 || this.random.nextBoolean(policy.recordProbability)) {
      this.keyCount = Math.max(this.keyCount, list.values.push(value));
      this.allValues[typeIndex].push(value);
    }
    return value;
  }

  private pickNewNumber(list: ValueList, fresh: number, isPayload: boolean): number {
    const { numberPattern, random } = this;
    const previous = list.values[list.values.length - 1] as number | undefined;
    list.min = Math.min(list.min, fresh);
    list.max = Math.max(list.max, fresh);
    if (numberPattern === "free" || previous === undefined) return fresh;
    if (numberPattern !== "spread") return isPayload ? fresh : previous + (numberPattern === "ascending" ? 1 : -1);
    if (list.values.length < 3 || random.nextBoolean(0.1)) return fresh;
    const fraction = random.nextFloat();
    const spread = list.min * (1 - fraction) + list.max * fraction;
    return Number.isInteger(fresh) ? Math.round(spread) || 0 : spread;
  }

  private pickEarlierValue(
    list: ValueList,
    typeIndex: number,
    isPayload: boolean,
    policy: ReusePolicy,
  ): Json | undefined {
    const { random } = this;
    const { values } = list;
    if (!isPayload && values.length > 0) {
      if (policy.sweepIndex !== undefined) return values[policy.sweepIndex % values.length];
      if (random.nextBoolean(this.repeatProbability)) return list.lastUsed;
      if (values.length >= this.keyCountMax) return random.pickItem(values);
    }
    // A container is reused less often, because its members are reused too.
    const factor = (isPayload ? this.payloadReuseFactor : 1) * (typeIndex >= 2 ? 0.5 : 1);
    if (!random.nextBoolean(policy.reuseProbability * factor)) return undefined;
    const isOtherPosition = values.length === 0 || random.nextBoolean(OTHER_POSITION_PROBABILITY);
    return pickEarlierItem(isOtherPosition ? this.allValues[typeIndex] : values, random);
  }

  /** Returns the next or previous number, or a prefix or an extension of a string. `fresh` has the type of `earlier`. */
  private createNeighbor(earlier: Json, fresh: Json): Json {
    const isUpward = this.random.nextBoolean(0.5);
    if (typeof earlier === "number") return earlier + (isUpward ? 1 : -1);
    if (typeof earlier !== "string") return earlier;
    const [firstCharacter = ""] = fresh as string;
    return isUpward ? earlier + firstCharacter : earlier.replace(/.$/su, "");
  }
}
