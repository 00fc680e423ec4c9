/** The certified oracle for linear solves and symmetric eigenvalues. See docs/numerics-oracle.md. */
import type { NumericsRequest } from "../../src/contracts/numerics.ts";
import type { Json } from "../../src/core/json.ts";
import type { Oracle } from "../../src/core/suite.ts";
import type { CallResult, Verdict } from "../../src/core/verdict.ts";
import { EPSILON, getMaxAbs, MIN_SUBNORMAL, ROUND_UP_FACTOR } from "./doubles.ts";
import { evaluateEigenvalueRejection, evaluateEigenvalues, getSpectrumErrorBound } from "./eigenvalues/evaluate.ts";
import { computeVerifiedSpectrum, type Spectrum } from "./eigenvalues/verified.ts";
import { type Enclosure, measureError } from "./enclosure.ts";
import { parseResponse } from "./response.ts";
import { evaluateSolution, evaluateSolveRejection, getSolutionErrorBound } from "./solve/evaluate.ts";
import { LinearSystem } from "./solve/system.ts";

export type { Enclosure } from "./enclosure.ts";
export { validateNumericsRequest } from "./request.ts";

/** Undefined if a spectrum could not be certified. */
export type NumericsExpected = LinearSystem | Spectrum | undefined;

const UNCERTIFIED_REASON = "the eigenvalues could not be certified";

function computeExpected({ inputs: { matrix, rhs } }: NumericsRequest): NumericsExpected {
  return rhs ? new LinearSystem(matrix, rhs) : computeVerifiedSpectrum(matrix);
}

function evaluateResult(request: NumericsRequest, result: CallResult, expected: NumericsExpected): Verdict {
  const actual = result.status === "returned" ? parseResponse(request, result.output) : result;
  if ("failure" in actual) return actual;
  if (!expected) return { kind: "undecided", reason: UNCERTIFIED_REASON };
  if (expected instanceof LinearSystem) {
    return "status" in actual
      ? evaluateSolveRejection(actual, expected)
      : evaluateSolution(actual, expected, request.tolerance);
  }
  return "status" in actual
    ? evaluateEigenvalueRejection(actual, expected)
    : evaluateEigenvalues(actual, expected, request.tolerance);
}

/** Serializes every entry to full precision, regardless of its magnitude relative to the others. */
function serializeSolution(system: LinearSystem): Json {
  const { verified } = system;
  const isTight = verified?.radii.every((radius, index) => radius <= EPSILON * Math.abs(verified.values[index]));
  const solution = isTight ? verified : system.exact;
  if (!solution) return { singular: true };
  if (!solution.values.every(Number.isFinite)) return { undecided: "the solution is too large for a double" };
  return { values: solution.values.map((value) => value + 0), radii: solution.radii };
}

/** For a nearly symmetric matrix, the radii cover the eigenvalues of either triangle and of the symmetric part. */
function serializeSpectrum({ values, radii, asymmetry }: Spectrum): Json {
  return {
    values: values.map((value) => value + 0),
    radii: asymmetry === 0 ? radii : radii.map((radius) => (radius + asymmetry / 2) * ROUND_UP_FACTOR + MIN_SUBNORMAL),
  };
}

function serializeExpected(expected: NumericsExpected): Json {
  if (!expected) return { undecided: UNCERTIFIED_REASON };
  return expected instanceof LinearSystem ? serializeSolution(expected) : serializeSpectrum(expected);
}

export const numericsOracle: Oracle<NumericsRequest, NumericsExpected> = {
  computeExpected,
  evaluateExecution: evaluateResult,
  serializeExpected,
};

/**
 * Returns an enclosure if one is cached or cheap to compute. Returns undefined for a singular or large, nearly singular
 * system.
 */
export function getEnclosure(expected: NumericsExpected): Enclosure | undefined {
  if (!(expected instanceof LinearSystem)) return expected;
  return expected.verified ?? (expected.isExactCheap ? expected.exact : undefined);
}

/** Estimates the condition number. The result is infinite or above 1e15 for a singular matrix. */
export function getConditionNumber(expected: NumericsExpected): number {
  if (expected instanceof LinearSystem) return expected.conditioning.condition;
  const minMagnitude = expected ? Math.min(...expected.values.map(Math.abs)) : 0;
  return expected && minMagnitude > 0 ? getMaxAbs(expected.values) / minMagnitude : Number.POSITIVE_INFINITY;
}

/**
 * Returns the maximum error of `output` divided by the maximum exact magnitude, or undefined if `output` is malformed
 * or the ratio is not finite.
 */
export function getRelativeError(
  request: NumericsRequest,
  output: unknown,
  expected: NumericsExpected,
): number | undefined {
  const actual = parseResponse(request, output);
  const enclosure = getEnclosure(expected);
  if ("failure" in actual || !enclosure) return undefined;
  const { estimate } = measureError(actual, enclosure);
  const relative = estimate === 0 ? 0 : estimate / getMaxAbs(enclosure.values);
  return Number.isFinite(relative) ? relative : undefined;
}

/** Returns the maximum absolute error of a correct output, or infinity if no solution is certified. */
export function getErrorBound(expected: NumericsExpected): number {
  if (!(expected instanceof LinearSystem)) return expected ? getSpectrumErrorBound(expected) : Number.POSITIVE_INFINITY;
  const solution = expected.verified ?? expected.exact;
  // The maximum allowed residual permits twice the forward error bound.
  return solution ? 2 * getSolutionErrorBound(expected, solution) : Number.POSITIVE_INFINITY;
}
