/** Shrinks one integer, represented as a number, a bigint or a string of digits. */
import type { Json } from "../../core/json.ts";
import { toExactInteger } from "../../core/json-text.ts";
import { getMagnitude } from "../../core/numbers.ts";
import type { CandidateSearch } from "../cursor.ts";
import { searchRangeDownward, type TryInteger } from "./ranges.ts";

/** Matches up to twice the digits of a 256-bit integer; a longer string is shrunk as a string. */
const INTEGER_PATTERN = /^(?:0|-?[1-9]\d{0,159})$/;
/** The strides to try. A bug that depends on a remainder fails only at integers that are a fixed stride apart. */
const STRIDES = [...Array.from({ length: 63 }, (_, index) => index + 2), 100, 128, 256, 1000, 1024].map(BigInt);
/**
 * Up to this magnitude, the next simpler integer, which has the opposite sign, is tried too: it is often still unused.
 */
const SMALL_MAX = 64n;

/**
 * Returns `leaf` as a bigint, or undefined if it is not an integer. A double above 2^53 is inexact, so it is shrunk as
 * a decimal.
 */
export function parseInteger(leaf: Json): bigint | undefined {
  const isInteger =
    typeof leaf === "string" ? INTEGER_PATTERN.test(leaf) : typeof leaf === "bigint" || Number.isSafeInteger(leaf);
  return isInteger ? BigInt(leaf as string | number | bigint) : undefined;
}

/** Returns `integer` in the representation of `leaf`: string or numeric. */
export function formatIntegerAs(leaf: Json, integer: bigint): Json {
  return typeof leaf === "string" ? String(integer) : toExactInteger(integer);
}

/** Returns element `roundIndex` of the numbers with one significant digit: 0 1 2 ... 9 10 20 ... 90 100 ... */
function getRoundNumber(roundIndex: bigint): bigint {
  return roundIndex === 0n ? 0n : (((roundIndex - 1n) % 9n) + 1n) * 10n ** ((roundIndex - 1n) / 9n);
}

function getCeilingRoundIndex(magnitude: bigint): bigint {
  const digits = String(magnitude);
  const roundIndex = BigInt(9 * (digits.length - 1) + Number(digits[0]));
  return getRoundNumber(roundIndex) === magnitude ? roundIndex : roundIndex + 1n;
}

/**
 * Returns the minimum accepted magnitude, assuming that all larger ones are accepted. Searches the scale and leading
 * digit first, then the other digits.
 */
export function* shrinkMagnitude(magnitude: bigint, tryInteger: TryInteger): CandidateSearch<bigint> {
  if (magnitude === 0n) return magnitude;
  const ceilingIndex = getCeilingRoundIndex(magnitude);
  const roundIndex = yield* searchRangeDownward(0n, ceilingIndex, (index) => tryInteger(getRoundNumber(index)));
  return yield* searchRangeDownward(
    getRoundNumber(roundIndex - 1n),
    roundIndex === ceilingIndex ? magnitude : getRoundNumber(roundIndex),
    tryInteger,
  );
}

export function* shrinkInteger(integer: bigint, tryInteger: TryInteger): CandidateSearch {
  for (const simplest of [0n, 1n, -1n]) if (integer === simplest || (yield* tryInteger(simplest))) return;
  const sign = integer > 0n || (yield* tryInteger(-integer)) ? 1n : -1n;
  const magnitude = yield* shrinkMagnitude(getMagnitude(integer), (smaller) => tryInteger(sign * smaller));
  if (sign > 0n && magnitude <= SMALL_MAX) yield* tryInteger(1n - magnitude);
}

/** Yields smaller numbers that preserve the leading bits of `magnitude`, or all but one of its digits or bits. */
function* generateJumpTargets(magnitude: bigint): Generator<bigint> {
  yield magnitude / 2n;
  // A power of two usually marks a machine integer limit.
  if ((magnitude & (magnitude - 1n)) === 0n) return;
  yield magnitude / 3n;
  const digits = String(magnitude);
  for (let index = 0; index < digits.length; index++) yield BigInt(digits.slice(0, index) + digits.slice(index + 1));
  for (let bit = magnitude.toString(2).length - 1; bit >= 0; bit--) yield magnitude & ~(1n << BigInt(bit));
}

/**
 * Tries smaller integers beyond a non-failing gap just below `integer`. `period` is the GCD of all steps accepted so
 * far, or 0 if there were none; the stride of a remainder-dependent bug must divide it.
 */
export function* skipGaps(integer: bigint, tryInteger: TryInteger, period: bigint): CandidateSearch {
  const magnitude = getMagnitude(integer);
  if (magnitude < 2n) return;
  const sign = integer / magnitude;
  if (yield* tryInteger(sign - integer)) return;
  for (const stride of STRIDES.filter((stride) => stride === 2n || period % stride === 0n).concat(period || [])) {
    const tryStrideIndex: TryInteger = (index) => tryInteger(sign * ((magnitude % stride) + index * stride));
    if ((yield* searchRangeDownward(-1n, magnitude / stride, tryStrideIndex)) < magnitude / stride) return;
  }
  for (const target of generateJumpTargets(magnitude)) {
    if (target < magnitude && (yield* tryInteger(sign * target))) return;
  }
}
