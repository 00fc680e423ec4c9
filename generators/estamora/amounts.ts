/** Generators of i128 integers. Each targets the limits of one numeric representation. */
import { I128_MAX, I128_MIN } from "../../src/contracts/estamora/expressions.ts";
import type { Random } from "../../src/core/random.ts";

export type AmountGenerator = (random: Random) => bigint;

/** The limits of 32-bit integers, doubles and 64-bit integers, and powers of ten at which the digit count increases. */
const NUMERIC_LIMITS = [31n, 32n, 53n, 53n, 63n, 64n]
  .map((bitCount) => 2n ** bitCount)
  .concat(10n ** 18n, 10n ** 21n, 10n ** 38n);

export function generateSmallInteger(random: Random, min: number, max: number): bigint {
  return BigInt(random.nextIntBetween(min, max));
}

export function applyRandomSign(random: Random, amount: bigint): bigint {
  return random.nextBoolean(0.5) ? amount : -amount;
}

/** Returns an integer below 2^`bitCount`. `bitCount` must be at most 127. */
export function generateUnsignedInteger(random: Random, bitCount: number): bigint {
  let amount = BigInt(random.nextUint32());
  for (let filledBitCount = 32; filledBitCount < bitCount; filledBitCount += 32)
    amount = (amount << 32n) | BigInt(random.nextUint32());
  return BigInt.asUintN(bitCount, amount);
}

export const UNSIGNED_AMOUNT_GENERATORS: readonly AmountGenerator[] = [
  (random) => generateSmallInteger(random, 0, 3),
  (random) => generateSmallInteger(random, 0, 120),
  (random) => generateSmallInteger(random, 0, 40) * 250n,
  (random) => random.pickItem(NUMERIC_LIMITS) + generateSmallInteger(random, -2, 2),
  (random) => generateUnsignedInteger(random, random.nextIntBetween(8, 126)),
  (random) => I128_MAX - generateSmallInteger(random, 0, 2),
];

export const AMOUNT_GENERATORS: readonly AmountGenerator[] = [
  ...UNSIGNED_AMOUNT_GENERATORS,
  (random) => generateSmallInteger(random, -3, 3),
  (random) => generateSmallInteger(random, -120, 120),
  (random) => -random.pickItem(UNSIGNED_AMOUNT_GENERATORS)(random),
  (random) => I128_MIN + generateSmallInteger(random, 0, 2),
];
