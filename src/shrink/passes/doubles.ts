import type { CandidateSearch, LeafReplacer } from "../cursor.ts";
import { toDecimal } from "../decimal.ts";
import { shrinkMagnitude, skipGaps } from "./integers.ts";
import { bisectRange, tryCandidate } from "./ranges.ts";

/** Canonical values for any number, any fraction and any negative fraction. */
const SIMPLE_NUMBERS = [0, 1, -1, 0.1, -0.1];

/** A decimal with more significant digits than this is assumed to be required exactly, and is not refined. */
const SHORT_DIGITS_MAX = 6;

class DoubleShrinker {
  value: number;
  private readonly replaceLeaf: LeafReplacer;

  constructor(value: number, replaceLeaf: LeafReplacer) {
    this.value = value;
    this.replaceLeaf = replaceLeaf;
  }

  *tryValue(value: number): CandidateSearch<boolean> {
    const isAccepted = Number.isFinite(value) && (yield* tryCandidate(this.replaceLeaf(value)));
    if (isAccepted) this.value = value;
    return isAccepted;
  }

  /** Tries the decimal with `significand` and `exponent`, and the sign of the current value. */
  tryDecimal(significand: string | bigint, exponent: number): CandidateSearch<boolean> {
    return this.tryValue(Math.sign(this.value) * Number(`${significand}e${exponent}`));
  }
}

/** Removes significant digits by rounding both down and up, because the failing range may be on either side. */
function* dropDigits(shrinker: DoubleShrinker): CandidateSearch {
  const { significand, exponent, digitCount } = toDecimal(shrinker.value);
  const allDigits = significand.replace(".", "");
  yield* bisectRange(0n, BigInt(digitCount), function* (retainedCount) {
    const truncated = BigInt(allDigits.slice(0, Number(retainedCount)));
    const unitExponent = exponent + 1 - Number(retainedCount);
    return (
      (yield* shrinker.tryDecimal(truncated, unitExponent)) ||
      (yield* shrinker.tryDecimal(truncated + 1n, unitExponent))
    );
  });
}

function* shrinkExponent(shrinker: DoubleShrinker): CandidateSearch {
  const { significand, exponent } = toDecimal(shrinker.value);
  for (const newSignificand of ["1", significand]) {
    const currentExponent = toDecimal(shrinker.value).exponent;
    const tryExponent = (distance: bigint): CandidateSearch<boolean> =>
      shrinker.tryDecimal(newSignificand, Math.sign(exponent) * Number(distance));
    if (currentExponent === 0 || (yield* tryExponent(0n))) return;
    const before = shrinker.value;
    yield* shrinkMagnitude(BigInt(Math.abs(currentExponent)), tryExponent);
    if (shrinker.value !== before) return;
  }
}

function* shrinkSignificand(shrinker: DoubleShrinker): CandidateSearch {
  const { significand, exponent, digitCount } = toDecimal(shrinker.value);
  const integer = BigInt(significand.replace(".", ""));
  yield* shrinkMagnitude(integer, (smaller) => shrinker.tryDecimal(smaller, exponent + 1 - digitCount));
}

export function* shrinkDouble(value: number, replaceLeaf: LeafReplacer): CandidateSearch {
  const shrinker = new DoubleShrinker(value, replaceLeaf);
  for (const simple of SIMPLE_NUMBERS) if (Object.is(simple, value) || (yield* shrinker.tryValue(simple))) return;
  if (!Number.isFinite(value)) {
    yield* shrinker.tryValue(Math.sign(value) * Number.MAX_VALUE);
    return;
  }
  if (value < 0) yield* shrinker.tryValue(-value);
  for (const integer of [
    Math.trunc(shrinker.value) || 0,
    Math.sign(shrinker.value) * Math.ceil(Math.abs(shrinker.value)),
  ]) {
    if (integer !== shrinker.value && (yield* shrinker.tryValue(integer))) return;
  }
  for (const applyStrategy of [dropDigits, shrinkExponent, dropDigits, shrinkSignificand]) {
    if (Number.isSafeInteger(shrinker.value)) return;
    yield* applyStrategy(shrinker);
  }
}

/** Skips non-failing gaps in a short decimal that must remain fractional: after 4.1 it tries 3.9 or 3.1. */
export function* refineDouble(value: number, replaceLeaf: LeafReplacer): CandidateSearch {
  if (!Number.isFinite(value)) return;
  const shrinker = new DoubleShrinker(value, replaceLeaf);
  const { significand, exponent, digitCount } = toDecimal(value);
  if (digitCount > SHORT_DIGITS_MAX) return;
  const integer = BigInt(significand.replace(".", ""));
  yield* skipGaps(integer, (smaller) => shrinker.tryDecimal(smaller, exponent + 1 - digitCount), 10n);
}
