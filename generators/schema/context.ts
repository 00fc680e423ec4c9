/** Per-case generation state: the PRNG, the swarm configuration, the values generated so far and the retry budget. */
import type { Json } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { pickPreferredChars } from "../regex/char-set.ts";
import {
  type Distribution,
  type GenerationProfile,
  POOLED_REUSE_PROBABILITY,
  PROFILE_OPTIONS,
  type SwarmConfig,
  sampleSwarmConfig,
} from "./swarm.ts";

/** A schema whose smallest value is nested deeper than this is treated as infinitely recursive. */
export const MAX_HEIGHT = 100;
/** Total retries per case, at any nesting depth. Sufficient to sample a few thousand distinct items. */
const RETRY_BUDGET = 50_000;
/** Cost of regenerating an array or object, relative to a cost of 1 for a scalar. */
export const CONTAINER_RETRY_COST = 50;
/** A case stops growing when its value count exceeds its size budget times this factor. */
const MAX_BUDGET_FACTOR = 12;
const RECURSIVE_BRANCH_REPEAT_PROBABILITY = 0.9;
/** Probability that a field uses the distribution of its case, so that values of different fields also collide. */
const SHARED_DISTRIBUTION_PROBABILITY = 0.7;

/** State of one schema location that persists throughout a case, such as one field in an array of records. */
export interface FieldState<Value = Json> {
  readonly distribution: Distribution;
  readonly repeatProbability: number;
  lastValue: Value | undefined;
  /** The strings that this field references, once they are selected. */
  stringPool?: readonly string[];
}

export const EMPTY_FIELD_STATE: FieldState<never> = Object.freeze({
  distribution: "mixed",
  repeatProbability: 0,
  lastValue: undefined,
});

export class GenerationContext {
  readonly config: SwarmConfig;
  /**
   * The values generated so far; `strings` includes map keys. Recorded only if `config.reuseProbability` is positive.
   */
  readonly numbers: number[] = [];
  readonly strings: string[] = [];
  readonly maps: Json[] = [];
  /** Nesting depth of the value being generated. */
  depth = 0;
  /** Number of values generated so far. */
  valueCount = 0;
  /** True if nested values are currently preferred. */
  isDeep: boolean;
  private retryBudget = { remaining: RETRY_BUDGET };
  private fieldStates?: Map<object, FieldState<unknown>>;
  private stringsByKind?: Map<string, string[]>;
  private cachedPreferredChars?: readonly number[];
  readonly random: Random;
  readonly profile: GenerationProfile;

  constructor(random: Random, profile: GenerationProfile) {
    this.random = random;
    this.profile = profile;
    this.config = sampleSwarmConfig(random, profile);
    this.isDeep = this.config.nesting !== "balanced";
  }

  /** The small alphabet that this case uses for strings with the `small` distribution. */
  get preferredChars(): readonly number[] {
    this.cachedPreferredChars ??= pickPreferredChars(this.random);
    return this.cachedPreferredChars;
  }

  /** Returns the state of `field`, or the frozen `EMPTY_FIELD_STATE` if this case needs no per-field state. */
  getFieldState<Value>(field: object, isBranch = false): FieldState<Value> {
    const isRecursiveBranch = isBranch && this.config.nesting === "recursive";
    if (this.config.reuseProbability === 0 && this.config.distribution === "mixed" && !isRecursiveBranch)
      return EMPTY_FIELD_STATE;
    this.fieldStates ??= new Map();
    let fieldState = this.fieldStates.get(field);
    if (fieldState === undefined) {
      const { random } = this;
      const { distribution, repeatProbability } = PROFILE_OPTIONS[this.profile];
      fieldState = {
        distribution: random.nextBoolean(SHARED_DISTRIBUTION_PROBABILITY)
          ? this.config.distribution
          : random.pickItem(distribution),
        repeatProbability: isRecursiveBranch
          ? RECURSIVE_BRANCH_REPEAT_PROBABILITY
          : this.config.reuseProbability > POOLED_REUSE_PROBABILITY
            ? random.pickItem(repeatProbability)
            : 0,
        lastValue: undefined,
        stringPool: undefined,
      };
      this.fieldStates.set(field, fieldState);
    }
    return fieldState as FieldState<Value>;
  }

  /** Returns the strings generated so far for fields with the constraint key `kind`. */
  getStringsByKind(kind: string): string[] {
    this.stringsByKind ??= new Map();
    if (!this.stringsByKind.has(kind)) this.stringsByKind.set(kind, []);
    return this.stringsByKind.get(kind) as string[];
  }

  /** Returns a random element of `values`, biased towards the last three. */
  pickRecentValue<Value>(values: readonly Value[]): Value | undefined {
    const { random } = this;
    return values[
      values.length - 1 - random.nextIntBelow(random.nextBoolean(0.5) ? Math.min(3, values.length) : values.length)
    ];
  }

  /** Returns the size budget for each of `count` children. It is always below `sizeBudget`, so recursion terminates. */
  divideBudget(sizeBudget: number, count: number): number {
    if (this.valueCount > this.config.sizeBudget * MAX_BUDGET_FACTOR) return 0;
    if (this.config.nesting === "recursive") return sizeBudget - 1;
    const divisor = this.isDeep ? Math.sqrt(Math.sqrt(count)) : count;
    return Math.min(sizeBudget - 1, (sizeBudget * 0.8) / Math.max(1, divisor));
  }

  consumeRetry(cost = 1): boolean {
    this.retryBudget.remaining -= cost;
    return this.retryBudget.remaining > 0;
  }

  /** Returns a context at the same depth with a new swarm configuration. It shares the retry budget. */
  createRetryContext(): GenerationContext {
    const context = new GenerationContext(this.random, this.profile === "adversarial" ? this.profile : "portable");
    context.depth = this.depth;
    context.retryBudget = this.retryBudget;
    return context;
  }

  /**
   * Returns a size in [`min`, `max`]: usually at most `typicalRange` above `min`, occasionally up to `extendedRange`
   * above it.
   */
  pickSize(min: number, max: number, typicalRange: number, extendedRange: number): number {
    const { random } = this;
    if (this.profile === "boundary" && max - min <= extendedRange) return random.nextBoolean(0.5) ? min : max;
    if (this.profile === "boundary" && min > 0) return min;
    if (this.config.longProbability === 0 || !random.nextBoolean(this.config.longProbability))
      return random.nextIntBetween(min, Math.min(max, min + typicalRange));
    const upperBound = Math.min(max, min + Math.max(typicalRange, Math.floor(extendedRange)));
    return random.nextBoolean(0.3) ? upperBound : random.nextIntBetween(min, upperBound);
  }

  /**
   * Returns the size of an array or map. Recursive cases use their budget for depth, so their collections are small.
   */
  pickCollectionSize(min: number, max: number, typicalRange: number, sizeBudget: number): number {
    if (this.config.nesting === "recursive") return Math.min(max, Math.max(min, this.random.nextBoolean(0.05) ? 2 : 1));
    return this.pickSize(min, max, Math.min(typicalRange, Math.ceil(sizeBudget)), sizeBudget);
  }
}

/** Generates values of one JSON type for a conjunction that has no unresolved choices. */
export interface ValueGenerator {
  /**
   * Returns the minimum nesting height of a value: exact if at most `limit`, `Infinity` if there is no value, otherwise
   * a lower bound.
   */
  getMinHeight(limit: number): number;
  /** Returns undefined if generation fails. If `sizeBudget` is below 1, generates nothing optional. */
  generateValue(context: GenerationContext, sizeBudget: number, fieldState: FieldState): Json | undefined;
}
