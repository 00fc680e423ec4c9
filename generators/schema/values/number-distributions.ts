/** Number distributions. A field uses one distribution throughout a case. */
import { getAdjacentDouble } from "../../../src/core/numbers.ts";
import type { Random } from "../../../src/core/random.ts";
import { type Distribution, shouldUseDistribution } from "../swarm.ts";

/** Distances between adjacent real numbers. The multiples of 5 produce rounding ties. */
const REAL_STEPS = [1, 0.5, 0.1, 0.05, 0.01, 0.005, 0.001, 1e-9];

export interface NumberRange {
  readonly low: number;
  readonly high: number;
  /** Undefined if any real number is allowed. */
  readonly step: number | undefined;
  readonly isBounded: boolean;
}

export function pickStep({ step }: NumberRange, random: Random): number {
  return step ?? random.pickItem(REAL_STEPS);
}

/** Rounds a non-integer to 15 significant digits, which removes floating-point error. */
function removeRoundingError(value: number): number {
  return (Number.isInteger(value) ? value : Number(value.toPrecision(15))) + 0;
}

/** Rounds `value` to one significant digit, to half of that unit (as in 25 and 350), or to a power of ten. */
function pickRoundNumber(value: number, random: Random): number {
  const power = 10 ** Math.floor(Math.log10(Math.abs(value) || 1));
  const unit = power * random.pickItem([0.5, 0.5, 1, 1, 10]);
  return removeRoundingError(Math.round(value / unit) * unit);
}

function pickAdjacentNumber(value: number, range: NumberRange, random: Random): number {
  const direction = value >= range.high ? -1 : value <= range.low ? 1 : random.pickItem([-1, -1, 1]);
  const isUlpStep = range.step === undefined && random.nextBoolean(0.2);
  return isUlpStep
    ? getAdjacentDouble(value, direction)
    : removeRoundingError(value + direction * pickStep(range, random));
}

/**
 * Returns a sample that may violate the bounds or step of `range`. Returns NaN if `distribution` is not used for this
 * value.
 */
export function sampleNumber(distribution: Distribution, range: NumberRange, random: Random): number {
  if (!shouldUseDistribution(distribution, random)) return Number.NaN;
  const { low, high, step = 1, isBounded } = range;
  const origin = Math.min(high, Math.max(low, 0));
  if (distribution === "small")
    return origin + step * random.nextIntBetween(low < origin ? -2 : 0, high > origin ? 3 : 0);
  const radius = isBounded && random.nextBoolean(0.7) ? Infinity : step * 10 ** random.nextIntBetween(1, 6);
  const [from, to] = [Math.max(low, origin - radius), Math.min(high, origin + radius)];
  const uniformValue = from + random.nextFloat() * (to - from);
  if (distribution === "uniform")
    return random.nextBoolean(0.5) ? uniformValue : Math.round(uniformValue * 100) / 100 + 0;
  if (distribution === "round") return pickRoundNumber(uniformValue, random);
  return pickAdjacentNumber(
    random.nextBoolean(0.3) ? random.pickItem([from, to]) : pickRoundNumber(uniformValue, random),
    range,
    random,
  );
}
