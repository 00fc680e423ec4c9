/** Exact operations on doubles. The error analysis for this directory is in docs/numerics-oracle.md. */
import type { Vector } from "../../src/contracts/numerics.ts";

export const EPSILON = Number.EPSILON;
/** Maximum relative error of one rounding (u in the error analysis). */
export const UNIT_ROUNDOFF = EPSILON / 2;
/** The spacing of subnormal numbers. */
export const MIN_SUBNORMAL = Number.MIN_VALUE;
export const SUBNORMAL_EXPONENT_MIN = -1074;
/** Compensates for rounding in the computation of a bound, which takes at most a few thousand operations. */
export const ROUND_UP_FACTOR = 1 + 2 ** -30;

const NORMAL_EXPONENT_MIN = -1022;
const EXPONENT_MAX = 1023;
const SMALLEST_NORMAL = 2.2250738585072014e-308;
/** The factor that splits a double into two halves whose products are exact (Veltkamp). */
const SPLITTER = 2 ** 27 + 1;

/** Computed by repeated doubling, because ECMAScript does not guarantee that `**` is exact. */
const POWERS_OF_TWO = new Float64Array(EXPONENT_MAX - SUBNORMAL_EXPONENT_MIN + 1);
for (let index = 0, power = MIN_SUBNORMAL; index < POWERS_OF_TWO.length; index++, power *= 2)
  POWERS_OF_TWO[index] = power;

const bits = new DataView(new ArrayBuffer(8));

/** Returns 2^`exponent` for `exponent` from -1074 to 1023. */
export function getPowerOfTwo(exponent: number): number {
  return POWERS_OF_TWO[exponent - SUBNORMAL_EXPONENT_MIN];
}

/** Returns e such that 2^e <= |`value`| < 2^(e + 1), or -1075 for zero. */
export function getExponent(value: number): number {
  bits.setFloat64(0, value);
  const biased = (bits.getUint32(0) >>> 20) & 0x7ff;
  if (biased > 0) return biased - EXPONENT_MAX;
  return value === 0 ? SUBNORMAL_EXPONENT_MIN - 1 : getExponent(value * 2 ** 64) - 64;
}

/**
 * Returns `value` * 2^`exponent` for any exponent. Exact unless the result overflows or is subnormal; a subnormal
 * result has an error below `MIN_SUBNORMAL`.
 */
export function scaleByPowerOfTwo(value: number, exponent: number): number {
  let scaled = value;
  let remainingExponent = exponent;
  for (; remainingExponent > EXPONENT_MAX; remainingExponent -= EXPONENT_MAX) scaled *= getPowerOfTwo(EXPONENT_MAX);
  for (; remainingExponent < NORMAL_EXPONENT_MIN; remainingExponent -= NORMAL_EXPONENT_MIN) scaled *= SMALLEST_NORMAL;
  return scaled * getPowerOfTwo(remainingExponent);
}

/** Scales `radius` by 2^`exponent` and adds the possible underflow error of both the radius and its midpoint. */
export function scaleRadius(radius: number, exponent: number): number {
  const scaled = scaleByPowerOfTwo(radius, exponent) * ROUND_UP_FACTOR;
  return scaled < SMALLEST_NORMAL / UNIT_ROUNDOFF ? scaled + 2 * MIN_SUBNORMAL : scaled;
}

/** Returns `a + b - sum` exactly, where `sum` is the rounded sum (Knuth). */
export function getSumError(a: number, b: number, sum: number): number {
  const bVirtual = sum - a;
  return a - (sum - bVirtual) + (b - bVirtual);
}

/** Returns `a * b - product`, exact except for underflow, where `product` is the rounded product (Dekker). */
export function getProductError(a: number, b: number, product: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aLow * bLow - (product - aHigh * bHigh - aLow * bHigh - aHigh * bLow);
}

/**
 * Returns `target - row . x` as if computed in twice the working precision (Ogita, Rump and Oishi). The row is the `n`
 * entries of `rows` from `start`.
 */
export function computeResidual(target: number, rows: Float64Array, start: number, x: Float64Array, n: number): number {
  let sum = target;
  let errors = 0;
  for (let j = 0; j < n; j++) {
    const product = rows[start + j] * x[j];
    const next = sum - product;
    errors += getSumError(sum, -product, next) - getProductError(rows[start + j], x[j], product);
    sum = next;
  }
  return sum + errors;
}

export function getMaxAbs(values: Vector): number {
  let maxMagnitude = 0;
  for (let index = 0; index < values.length; index++) {
    const magnitude = Math.abs(values[index]);
    if (magnitude > maxMagnitude) maxMagnitude = magnitude;
  }
  return maxMagnitude;
}

/** Returns the maximum magnitude of the first `n` entries, or NaN if any of them is NaN. */
export function getMaxNorm(values: Float64Array, n: number): number {
  let norm = 0;
  for (let index = 0; index < n; index++) norm = Math.max(norm, Math.abs(values[index]));
  return norm;
}
