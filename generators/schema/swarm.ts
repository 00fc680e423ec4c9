/**
 * Swarm testing: each case samples its own configuration, for example all optional properties present, or mostly
 * repeated values.
 */
import type { Random } from "../../src/core/random.ts";

/** Each level of a recursive case consumes one unit of its size budget. */
const MAX_RECURSIVE_BUDGET = 32;
/**
 * The reuse probability for pooled strings is low, because a reference that almost matches its target exercises no
 * further code.
 */
export const POOLED_REUSE_PROBABILITY = 0.05;
/** Probability that a value is sampled from the distribution of its field. */
const DISTRIBUTION_PROBABILITY = 0.85;

/**
 * `plain` is for invalid cases, in which only the violated rule should be unusual. `boundary` puts as many values as
 * possible at their limits. `portable` values are valid for every mainstream validator. `adversarial` values are valid
 * by the specification, and include those that some libraries handle incorrectly.
 */
export type GenerationProfile = "plain" | "boundary" | "portable" | "adversarial";

/**
 * `deep` prefers nested values and gives each most of the size budget, which is necessary to reach the deep levels of a
 * wide schema. `recursive` also follows a recursion, through short arrays, until the budget is exhausted.
 */
export type Nesting = "balanced" | "deep" | "recursive";

/**
 * Distribution of the numbers or strings of one field. `small`: small numbers or a small alphabet, so that values
 * collide and characters repeat. `round`: round numbers. `adjacent`: the minimum step from a round number. `uniform`:
 * the full range.
 */
export type Distribution = "mixed" | "small" | "round" | "adjacent" | "uniform";

export interface SwarmConfig {
  /** Approximate number of values in the case, in addition to the required ones. */
  readonly sizeBudget: number;
  readonly nesting: Nesting;
  /** Probability of including each optional property. */
  readonly optionalProbability: number;
  /** Probability of a special character, in units of 1/256. */
  readonly specialCharWeight: number;
  /** Probability that a value equals, or is derived from, an earlier value. */
  readonly reuseProbability: number;
  /** Probability that a string or collection is long. */
  readonly longProbability: number;
  /** Probability that a bounded length or number is sampled uniformly, which covers the middle of its range. */
  readonly uniformProbability: number;
  /** Typical maximum number of array items. */
  readonly typicalItemCount: number;
  /** Typical maximum number of characters above the minimum length. Short strings collide and omit optional groups. */
  readonly typicalCharCount: number;
  /** Probability that a string is empty if the schema allows it. Code often treats an empty string as absent. */
  readonly emptyProbability: number;
  readonly distribution: Distribution;
  /** If positive, most strings of a field come from a pool of at most this size, like foreign keys. */
  readonly poolSize: number;
}

type SwarmOptions = { readonly [Key in keyof SwarmConfig]: readonly SwarmConfig[Key][] } & {
  /** Probability that a field repeats its previous value or branch. Sampled per field. */
  readonly repeatProbability: readonly number[];
};

const DEFAULT_OPTIONS: SwarmOptions = {
  sizeBudget: [1, 8, 30],
  nesting: ["balanced"],
  optionalProbability: [0.15, 0.5, 0.5, 0.85, 1],
  specialCharWeight: [0],
  reuseProbability: [0],
  longProbability: [0],
  uniformProbability: [0],
  typicalItemCount: [4],
  typicalCharCount: [24],
  emptyProbability: [0],
  distribution: ["mixed"],
  poolSize: [0],
  repeatProbability: [0],
};

export const PROFILE_OPTIONS: Readonly<Record<GenerationProfile, SwarmOptions>> = {
  plain: DEFAULT_OPTIONS,
  boundary: { ...DEFAULT_OPTIONS, sizeBudget: [4, 12, 40] },
  portable: {
    ...DEFAULT_OPTIONS,
    sizeBudget: [12, 40, 100, 100, 250],
    // Nesting is never `recursive`, because a validator that tries every branch at every level would take exponential
    // time.
    nesting: ["balanced", "balanced", "balanced", "deep", "deep"],
    specialCharWeight: [0, 0, 0, 0, 0, 8, 64],
    // Value reuse and distributions double the cost of a case, and this profile is also used for bulk generation.
    reuseProbability: [...Array<number>(11).fill(0), 0.3],
    longProbability: [0, 0.03, 0.1],
    uniformProbability: [0, 0.3, 0.6, 1],
    distribution: [...Array<Distribution>(45).fill("mixed"), "small", "round", "adjacent"],
    repeatProbability: [0, 0, 0, 0.5],
  },
  adversarial: {
    sizeBudget: [8, 24, 60, 150, 400],
    nesting: ["balanced", "balanced", "balanced", "balanced", "balanced", "balanced", "deep", "recursive"],
    optionalProbability: [0.15, 0.5, 0.5, 0.85, 0.85, 1],
    specialCharWeight: [0, 0, 8, 64, 256],
    reuseProbability: [0, 0.1, 0.3, 0.6],
    longProbability: [0, 0.03, 0.2],
    uniformProbability: [0, 0, 0.5, 1],
    typicalItemCount: [2, 4, 4, 8, 16, 40],
    typicalCharCount: [2, 6, 24, 24],
    emptyProbability: [0, 0, 0, 0.03, 0.03, 0.1, 0.7],
    poolSize: [0, 0, 0, 0, 0, 2, 3, 5],
    distribution: ["mixed", "mixed", "small", "round", "adjacent", "uniform", "uniform"],
    repeatProbability: [0, 0, 0, 0.5, 0.85],
  },
};

/** Returns a random element of `values`. Does not advance `random` if there is only one. */
function pickOption(values: readonly number[], random: Random): number {
  return values.length > 1 ? random.pickItem(values) : values[0];
}

export function sampleSwarmConfig(random: Random, profile: GenerationProfile): SwarmConfig {
  const options = PROFILE_OPTIONS[profile];
  const nesting = random.pickItem(options.nesting);
  const sizeBudget = Math.min(
    random.pickItem(options.sizeBudget),
    nesting === "recursive" ? MAX_RECURSIVE_BUDGET : Infinity,
  );
  const optionalProbability = random.pickItem(options.optionalProbability);
  const specialCharWeight = random.pickItem(options.specialCharWeight);
  const poolSize = pickOption(options.poolSize, random);
  const reuseProbability = poolSize > 0 ? POOLED_REUSE_PROBABILITY : random.pickItem(options.reuseProbability);
  const longProbability = nesting === "recursive" ? 0 : random.pickItem(options.longProbability);
  const uniformProbability = nesting === "balanced" ? random.pickItem(options.uniformProbability) : 0;
  const typicalItemCount = random.pickItem(options.typicalItemCount);
  const typicalCharCount = pickOption(options.typicalCharCount, random);
  const emptyProbability = pickOption(options.emptyProbability, random);
  const distribution = random.pickItem(options.distribution);
  return {
    nesting,
    sizeBudget,
    optionalProbability,
    specialCharWeight,
    poolSize,
    reuseProbability,
    longProbability,
    uniformProbability,
    typicalItemCount,
    typicalCharCount,
    emptyProbability,
    distribution,
  };
}

/** Returns true with probability `DISTRIBUTION_PROBABILITY`, or always false if `distribution` is "mixed". */
export function shouldUseDistribution(distribution: Distribution, random: Random): boolean {
  return distribution !== "mixed" && random.nextBoolean(DISTRIBUTION_PROBABILITY);
}
