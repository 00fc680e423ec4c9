/** Arithmetic functions that JavaScript lacks. */

const double = new Float64Array(1);
const doubleBits = new BigInt64Array(double.buffer);

export function getMagnitude(integer: bigint): bigint {
  return integer < 0n ? -integer : integer;
}

export function computeGcd(left: bigint, right: bigint): bigint {
  return right === 0n ? getMagnitude(left) : computeGcd(right, left % right);
}

/** Returns the next double above `value` if `direction` is 1, or below it if -1. Never returns negative zero. */
export function getAdjacentDouble(value: number, direction: number): number {
  if (value === 0) return direction * Number.MIN_VALUE;
  double[0] = value;
  doubleBits[0] += value * direction > 0 ? 1n : -1n;
  return double[0] + 0;
}
