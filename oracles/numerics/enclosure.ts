import type { Tolerance, Vector } from "../../src/contracts/numerics.ts";

/** Exact value i is within `radii[i]` of `values[i]`. */
export type Enclosure = { readonly values: Vector; readonly radii: Vector };

/** Applies the host's comparison rule. An `exact` value that overflows matches only if `relative` is 1. */
function isCloseValue(actual: number, exact: number, { absolute, relative }: Tolerance): boolean {
  if (!Number.isFinite(exact)) return relative === 1;
  return Math.abs(actual - exact) <= absolute + relative * Math.max(Math.abs(actual), Math.abs(exact));
}

/**
 * Returns whether `output` is within `tolerance` of the exact values rounded to doubles, or undefined if `enclosure` is
 * too wide to decide. The values that match a number form an interval, so checking the endpoints is sufficient.
 */
export function isWithinTolerance(output: Vector, enclosure: Enclosure, tolerance: Tolerance): boolean | undefined {
  const { values, radii } = enclosure;
  let isCertain = true;
  for (let index = 0; index < output.length; index++) {
    const actual = output[index];
    const low = values[index] - radii[index];
    const high = values[index] + radii[index];
    if (isCloseValue(actual, low, tolerance) && isCloseValue(actual, high, tolerance)) continue;
    if (!isCloseValue(actual, Math.min(Math.max(actual, low), high), tolerance)) return false;
    isCertain = false;
  }
  return isCertain ? true : undefined;
}

/**
 * Returns the maximum distance of `output` from `values` (`estimate`) and a lower bound on its true error
 * (`lowerBound`).
 */
export function measureError(output: Vector, { values, radii }: Enclosure): { estimate: number; lowerBound: number } {
  let estimate = 0;
  let lowerBound = 0;
  for (let index = 0; index < output.length; index++) {
    const distance = Math.abs(output[index] - values[index]);
    estimate = Math.max(estimate, distance);
    lowerBound = Math.max(lowerBound, distance - radii[index]);
  }
  return { estimate, lowerBound };
}
