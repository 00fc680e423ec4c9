import { MAGNITUDE_MAX, type Tolerance, type Vector } from "../../../src/contracts/numerics.ts";
import { PASS, type Verdict } from "../../../src/core/verdict.ts";
import { EPSILON, getMaxAbs, MIN_SUBNORMAL } from "../doubles.ts";
import { isWithinTolerance, measureError } from "../enclosure.ts";
import {
  createErrorBoundFailure,
  createExcusedVerdict,
  createRejectionFailure,
  OUT_OF_RANGE,
  type Rejection,
} from "../verdicts.ts";
import type { Spectrum } from "./verified.ts";

/** The allowed eigenvalue error, in units of n eps |A|. The maximum measured for LAPACK is below 4. */
const ERROR_FACTOR = 16;

/** Returns the rounding error bound plus the asymmetry, because an engine may read either triangle. */
export function getSpectrumErrorBound({ values, asymmetry }: Spectrum): number {
  return values.length * (ERROR_FACTOR * EPSILON * getMaxAbs(values) + MIN_SUBNORMAL) + asymmetry;
}

export function evaluateEigenvalues(output: Vector, spectrum: Spectrum, tolerance: Tolerance): Verdict {
  const isTolerated = isWithinTolerance(output, spectrum, tolerance);
  if (isTolerated) return PASS;
  const errorBound = getSpectrumErrorBound(spectrum);
  const { estimate, lowerBound } = measureError(output, spectrum);
  if (estimate <= errorBound) return createExcusedVerdict("within rounding error", estimate / errorBound);
  if (lowerBound <= errorBound || isTolerated === undefined) {
    return { kind: "undecided", reason: "too close to the limit to tell" };
  }
  return createErrorBoundFailure("wrong-value", "", estimate / errorBound, (ratioDescription) => {
    const index = output.findIndex((actual, k) => Math.abs(actual - spectrum.values[k]) === estimate);
    return `The eigenvalue ${spectrum.values[index]} was returned as ${output[index]}, an error ${ratioDescription}.`;
  });
}

export function evaluateEigenvalueRejection(rejection: Rejection, spectrum: Spectrum): Verdict {
  const maxMagnitude = getMaxAbs(spectrum.values) + getMaxAbs(spectrum.radii);
  if (maxMagnitude + getSpectrumErrorBound(spectrum) > MAGNITUDE_MAX) return OUT_OF_RANGE;
  return createRejectionFailure(rejection, () => "every eigenvalue is within range");
}
