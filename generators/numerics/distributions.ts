/** Distributions of matrix and vector entries. All values are within the contract's range. */
import { MAGNITUDE_MAX } from "../../src/contracts/numerics.ts";
import type { Random } from "../../src/core/random.ts";

/** Chooses the parameters for one case and returns a function that samples its entries. */
export type Distribution = (random: Random) => () => number;

export const DECIMAL_EXPONENT_MIN = -323;
export const DECIMAL_EXPONENT_MAX = 12;
/** Parsed from strings because `10 ** k` is not always the nearest double. */
const POWERS_OF_TEN = Float64Array.from({ length: DECIMAL_EXPONENT_MAX - DECIMAL_EXPONENT_MIN + 1 }, (_, index) =>
  Number(`1e${index + DECIMAL_EXPONENT_MIN}`),
);
export const SMALLEST_NORMAL = 2 ** -1022;
/** Boundary values of the contract, doubles, single precision and 32-bit integers. */
const BOUNDARY_VALUES = [
  0,
  0,
  1,
  1,
  MAGNITUDE_MAX,
  MAGNITUDE_MAX - 1,
  Number.EPSILON,
  SMALLEST_NORMAL,
  Number.MIN_VALUE,
].concat([2 ** 24 + 1, 2 ** 31, 2 ** 32]);

export function getPowerOfTen(exponent: number): number {
  return POWERS_OF_TEN[Math.max(DECIMAL_EXPONENT_MIN, Math.min(DECIMAL_EXPONENT_MAX, exponent)) - DECIMAL_EXPONENT_MIN];
}

export function generateSign(random: Random): number {
  return random.nextBoolean(0.5) ? 1 : -1;
}

/** Returns a full-precision random double from -1 to 1. */
export function generateDouble(random: Random): number {
  return 2 * random.nextFloat() - 1;
}

function createIntegerSampler(random: Random, bound: number): () => number {
  return () => random.nextIntBetween(-bound, bound);
}

function createShortDecimalSampler(random: Random): () => number {
  const denominator = getPowerOfTen(random.nextIntBetween(1, 3));
  return () => random.nextIntBetween(-10 * denominator, 10 * denominator) / denominator;
}

function createMixedScaleSampler(random: Random): () => number {
  const minExponent = random.pickItem([-3, -8, -20, -20, -160, DECIMAL_EXPONENT_MIN]);
  const maxExponent = Math.min(-minExponent, random.pickItem([0, DECIMAL_EXPONENT_MAX - 1]));
  const isShort = random.nextBoolean(0.5);
  return () =>
    (isShort ? random.nextIntBetween(-9, 9) : generateDouble(random)) *
    getPowerOfTen(random.nextIntBetween(minExponent, maxExponent));
}

/** Samples values whose differences cause catastrophic cancellation. */
function createNearlyEqualSampler(random: Random): () => number {
  const center = random.nextBoolean(0.5) ? 1 : getPowerOfTen(random.nextIntBetween(-3, DECIMAL_EXPONENT_MAX - 1));
  const step = center * 2 ** -random.nextIntBetween(8, 52);
  return () => center + step * random.nextIntBetween(-3, 3);
}

/** Samples small integers and scales 30% of them by a tiny factor. */
function createTinyOutlierSampler(random: Random): () => number {
  const tiny = getPowerOfTen(-random.nextIntBetween(4, random.pickItem([20, 20, 300])));
  return () => random.nextIntBetween(-4, 4) * (random.nextBoolean(0.3) ? tiny : 1);
}

/** Typical user input. Most matrices sampled from these distributions are well conditioned. */
export const COMMON_DISTRIBUTIONS: readonly Distribution[] = [
  (random) => createIntegerSampler(random, random.pickItem([1, 2, 3])),
  (random) => createIntegerSampler(random, 9),
  (random) => () => random.nextIntBetween(1, 9),
  createShortDecimalSampler,
  (random) => () => generateDouble(random),
  (random) => createIntegerSampler(random, getPowerOfTen(random.nextIntBetween(2, DECIMAL_EXPONENT_MAX))),
];

export const DISTRIBUTIONS: readonly Distribution[] = [
  ...COMMON_DISTRIBUTIONS,
  (random) => () => random.nextIntBelow(2),
  (random) => () => -random.nextIntBetween(1, 9),
  (random) => () => generateSign(random) * random.nextIntBelow(3),
  (random) => () => generateSign(random) * 2 ** random.nextIntBetween(-8, 8),
  (random) => () => generateSign(random) * random.pickItem(BOUNDARY_VALUES),
  (random) => () => generateSign(random) * (MAGNITUDE_MAX - random.nextIntBelow(3)),
  createMixedScaleSampler,
  createNearlyEqualSampler,
  createTinyOutlierSampler,
];
