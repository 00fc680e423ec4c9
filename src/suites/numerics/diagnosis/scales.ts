/** Scaling by powers of two. It is exact, so it affects only thresholds, overflow and underflow. */
import { createPowerOfTwoScaler, getMatrixMaxAbs, getVectorMaxAbs } from "../../../../generators/numerics/matrices.ts";
import { mapMatrix, mapRhs, type Problem } from "../../../../generators/numerics/problem.ts";

/**
 * Binary exponents of the maximum magnitudes in the matrix and the output. `output` is unused for eigenvalue problems.
 */
export interface Scale {
  readonly matrix: number;
  readonly output: number;
}

export const UNIT_SCALE: Scale = { matrix: 0, output: 0 };

function getExponent(magnitude: number): number {
  return magnitude > 0 && magnitude < Number.POSITIVE_INFINITY ? Math.floor(Math.log2(magnitude)) : 0;
}

export function rescaleProblem(problem: Problem, from: Scale, to: Scale): Problem {
  const shift = to.matrix - from.matrix;
  return mapRhs(
    mapMatrix(problem, createPowerOfTwoScaler(shift)),
    createPowerOfTwoScaler(shift + to.output - from.output),
  );
}

/** Calls `solveProblem` at unit scale, where the solution cannot overflow or underflow. It may return undefined. */
export function getProblemScale(
  problem: Problem,
  solveProblem: (problem: Problem) => readonly number[] | undefined,
): Scale {
  const matrix = getExponent(getMatrixMaxAbs(problem.matrix));
  if (!problem.rhs || getVectorMaxAbs(problem.rhs) === 0) return { matrix, output: 0 };
  const estimate = { matrix, output: getExponent(getVectorMaxAbs(problem.rhs)) - matrix };
  const output = solveProblem(rescaleProblem(problem, estimate, UNIT_SCALE)) ?? [1];
  return { matrix, output: estimate.output + getExponent(getVectorMaxAbs(output)) };
}

/**
 * Raises nonzero magnitudes to at least 2^`exponent` times the maximum. Smaller entries do not affect the result and
 * may underflow.
 */
function clampTinyEntries(problem: Problem, exponent: number): Problem {
  const createClamp = (maxMagnitude: number) => (entry: number) =>
    Math.sign(entry) * Math.max(Math.abs(entry), maxMagnitude * 2 ** exponent);
  return mapRhs(
    mapMatrix(problem, createClamp(getMatrixMaxAbs(problem.matrix))),
    createClamp(getVectorMaxAbs(problem.rhs ?? [])),
  );
}

/**
 * Rescales `problem` and clamps tiny entries twice: before scaling, so that none underflows, and after, for those whose
 * lower bound underflowed.
 */
export function rescaleClampedProblem(problem: Problem, from: Scale, to: Scale, exponent: number): Problem {
  return clampTinyEntries(rescaleProblem(clampTinyEntries(problem, exponent), from, to), exponent);
}
