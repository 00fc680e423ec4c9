/** Operations on the decimal representation of numbers. */

export type Numeric = number | bigint;

/** An absolute value as `significand` * 10 ** `exponent`, with the fewest digits that round-trip to the same double. */
export interface Decimal {
  /** A decimal string in [1, 10), such as "1.25". */
  readonly significand: string;
  readonly exponent: number;
  readonly digitCount: number;
}

/** Doubles of at least this magnitude are printed with an exponent. */
const EXPONENT_NOTATION_MIN = 1e21;
/** The weight of NaN and the infinities. It exceeds the 17 significant digits of any finite double. */
const NON_FINITE_WEIGHT = 20;

export function isNumericValue(value: unknown): value is Numeric {
  return typeof value === "number" || typeof value === "bigint";
}

/** Returns true if `value` is printed without a decimal point or an exponent. */
export function isPrintedAsInteger(value: Numeric): boolean {
  return typeof value === "bigint" || (Number.isInteger(value) && Math.abs(value) < EXPONENT_NOTATION_MIN);
}

export function toDecimal(value: number): Decimal {
  const [significand, exponent] = Math.abs(value).toExponential().split("e");
  return { significand, exponent: Number(exponent), digitCount: Math.max(1, significand.length - 1) };
}

/**
 * Returns the shrink weight of `value`. Zero has weight 0 and all other integers have weight 1, so that a bug's exact
 * boundary is preferred to a larger round number.
 */
export function getNumberWeight(value: Numeric): number {
  if (Object.is(value, 0) || value === 0n) return 0;
  if (isPrintedAsInteger(value)) return 1;
  return Number.isFinite(value) ? 1 + toDecimal(value as number).digitCount : NON_FINITE_WEIGHT;
}

/** Rounds `value` to `digits` significant digits. Returns `value` unchanged if the result would overflow. */
export function roundToDigits(value: number, digits: number): number {
  const nearest = Number(value.toPrecision(digits));
  return Number.isFinite(nearest) ? nearest : value;
}

/** Rounds `value` towards zero to `digits` significant digits. */
export function truncateToDigits(value: number, digits: number): number {
  const { significand, exponent } = toDecimal(value);
  return Math.sign(value) * Number(`${significand.slice(0, digits + 1)}e${exponent}`);
}

/**
 * Adds `exponentDelta` to the decimal exponent; multiplication would add digits. Returns `value` unchanged on overflow.
 */
export function shiftDecimalPoint(value: number, exponentDelta: number): number {
  const { significand, exponent } = toDecimal(value);
  const shifted = Math.sign(value) * Number(`${significand}e${exponent + exponentDelta}`);
  return Number.isFinite(shifted) ? shifted : value;
}
