/** The simplest numbers within a schema's bounds. All arithmetic is decimal, so 3 * 0.1 is 0.3. */
import type { Numeric } from "../../../oracles/json-schema/node.ts";
import { toDecimal } from "../../../oracles/json-schema/values.ts";
import { toExactInteger } from "../../../src/core/json-text.ts";
import { getMagnitude } from "../../../src/core/numbers.ts";
import type { Conjunction } from "../conjunction.ts";

/** Enough digits to represent a number between any two non-adjacent doubles. */
const DIGITS_MAX = 17;

function multiplyUnit(count: bigint, unit: Numeric): Numeric {
  const { digits, exponent } = toDecimal(unit);
  if (exponent < 0 || exponent > DIGITS_MAX) return Number(`${count * digits}e${exponent}`);
  return toExactInteger(count * digits * 10n ** BigInt(exponent));
}

/** Returns `value` / `unit`, rounded towards zero. */
function countUnits(value: Numeric, unit: Numeric): bigint {
  const [dividend, divisor] = [toDecimal(value), toDecimal(unit)];
  const shift = dividend.exponent - divisor.exponent;
  const scale = 10n ** BigInt(Math.abs(shift));
  return shift >= 0 ? (dividend.digits * scale) / divisor.digits : dividend.digits / (divisor.digits * scale);
}

/** Returns descending powers of ten, starting at the leading digit of `bound`. */
function getDecimalUnits(bound: Numeric): number[] {
  const { digits, exponent } = toDecimal(bound);
  const leading = exponent + String(getMagnitude(digits)).length - 1;
  const units = Array.from({ length: DIGITS_MAX + 1 }, (_, index) => Number(`1e${leading - index}`));
  return units.filter((unit) => unit > 0);
}

/** Returns the multiples on both sides of zero and of each bound. The caller filters out invalid ones. */
export function listSimplestNumbers(conjunction: Conjunction): Numeric[] {
  const bounds = conjunction.getAtoms("bound").map(({ limit }) => limit);
  const multiples = conjunction.getAtoms("multiple").flatMap(({ divisor, isMultiple }) => (isMultiple ? divisor : []));
  const numbers = [0, ...bounds].flatMap((bound) =>
    [1, ...(multiples.length > 0 ? multiples : getDecimalUnits(bound))].flatMap((unit) =>
      [-2n, -1n, 0n, 1n, 2n].map((offset) => multiplyUnit(countUnits(bound, unit) + offset, unit)),
    ),
  );
  return [...new Set([...bounds, ...numbers])].filter(
    (number) => typeof number === "bigint" || Number.isFinite(number),
  );
}

/** Returns multiples of `unit` between zero and `value`, halving the distance to `value` each time. */
export function getSmallerMultiples(value: Numeric, unit: Numeric): Numeric[] {
  const count = countUnits(value, unit);
  const multiples = [multiplyUnit(1n, unit)];
  for (let step = count / 2n; step !== 0n; step /= 2n) multiples.push(multiplyUnit(count - step, unit));
  return multiples;
}
