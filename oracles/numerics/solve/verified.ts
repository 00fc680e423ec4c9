/** Encloses the solution of a system in doubles: scales, factorizes, verifies the factors and refines the solution. */
import { type Matrix, SIZE_MAX, type Vector } from "../../../src/contracts/numerics.ts";
import {
  computeResidual,
  getExponent,
  getMaxAbs,
  getMaxNorm,
  getPowerOfTwo,
  getSumError,
  scaleByPowerOfTwo,
  scaleRadius,
  UNIT_ROUNDOFF,
} from "../doubles.ts";
import type { Enclosure } from "../enclosure.ts";
import { createScratchMatrix, createScratchVector } from "../scratch.ts";
import {
  applyPermutation,
  computeFastSensitivityBound,
  computeTightSensitivityBound,
  factorizeLu,
  getGamma,
  solveFactoredSystem,
  UNDERFLOW_MARGIN,
} from "./factors.ts";

/**
 * Rows and columns are scaled to this exponent. No entry exceeds it, so scaling only increases magnitudes and is exact.
 */
const TARGET_EXPONENT = 40;
/** The maximum scaling exponent, which keeps a scale factor and the scaled right-hand side finite. */
const SHIFT_MAX = 960;
/** A sensitivity below 1 proves that the matrix is nonsingular. The margin keeps `1 - sensitivity` accurate. */
const SENSITIVITY_MAX = 1 / 2;
/** Below this value, the fast bound already gives radii of about one rounding error. */
const FAST_SENSITIVITY_MAX = 2 ** -10;
/** The sensitivity is a pessimistic bound on the convergence rate, so two iterations are almost always sufficient. */
const REFINEMENTS_MAX = 6;

const scaled = createScratchMatrix();
const lu = createScratchMatrix();
const pivots = new Int32Array(SIZE_MAX);
const columnShifts = new Int32Array(SIZE_MAX);
const columnScales = createScratchVector();
const target = createScratchVector();
const solution = createScratchVector();
const correction = createScratchVector();
const sensitivities = createScratchVector();

function getScalingShift(maxMagnitude: number): number {
  return Math.min(TARGET_EXPONENT - getExponent(maxMagnitude), SHIFT_MAX);
}

/** Fills `scaled`, `lu`, `target` and `columnShifts`, and returns the shift of the right-hand side. */
function equilibrateSystem(matrix: Matrix, rhs: Vector, n: number): number {
  for (let j = 0; j < n; j++) columnScales[j] = 0;
  for (let i = 0; i < n; i++) {
    const row = matrix[i];
    const scale = getPowerOfTwo(getScalingShift(getMaxAbs(row)));
    target[i] = rhs[i] * scale;
    for (let j = 0; j < n; j++) {
      const entry = row[j] * scale;
      scaled[i * n + j] = entry;
      if (Math.abs(entry) > columnScales[j]) columnScales[j] = Math.abs(entry);
    }
  }
  const rhsShift = getScalingShift(getMaxNorm(target, n));
  for (let j = 0; j < n; j++) {
    columnShifts[j] = getScalingShift(columnScales[j]);
    columnScales[j] = getPowerOfTwo(columnShifts[j]);
    target[j] *= getPowerOfTwo(rhsShift);
  }
  for (let row = 0; row < n * n; row += n) {
    for (let j = 0; j < n; j++) {
      const entry = scaled[row + j] * columnScales[j];
      scaled[row + j] = entry;
      lu[row + j] = entry;
    }
  }
  return rhsShift;
}

function solveSystemInPlace(x: Float64Array, n: number): void {
  applyPermutation(x, pivots, n);
  solveFactoredSystem(lu, x, n);
}

/**
 * Fills `solution` and `correction`. The error in entry i of their sum is at most `sensitivities[i]` times the return
 * value.
 */
function refineSolution(n: number, sensitivity: number): number {
  for (let i = 0; i < n; i++) solution[i] = target[i];
  solveSystemInPlace(solution, n);
  for (let iteration = 1; ; iteration++) {
    for (let i = 0; i < n; i++) correction[i] = computeResidual(target[i], scaled, i * n, solution, n);
    solveSystemInPlace(correction, n);
    const solutionNorm = getMaxNorm(solution, n);
    const correctionNorm = getMaxNorm(correction, n);
    const hasConverged = Math.min(16 * sensitivity, 1 / 2) * correctionNorm <= UNIT_ROUNDOFF * solutionNorm;
    if (hasConverged || iteration === REFINEMENTS_MAX)
      return (4 * (correctionNorm + getGamma(n) * solutionNorm) + UNDERFLOW_MARGIN) / (1 - sensitivity);
    for (let i = 0; i < n; i++) solution[i] += correction[i];
  }
}

/** Returns undefined if double precision cannot prove `matrix` nonsingular or cannot represent the solution. */
export function computeVerifiedSolution(matrix: Matrix, rhs: Vector): Enclosure | undefined {
  const n = matrix.length;
  const rhsShift = equilibrateSystem(matrix, rhs, n);
  if (!factorizeLu(lu, pivots, n)) return undefined;
  let sensitivity = computeFastSensitivityBound(lu, sensitivities, n);
  if (!(sensitivity <= FAST_SENSITIVITY_MAX)) sensitivity = computeTightSensitivityBound(lu, sensitivities, n);
  if (!(sensitivity <= SENSITIVITY_MAX)) return undefined;
  if (getMaxAbs(rhs) === 0) return { values: rhs.map(() => 0), radii: rhs.map(() => 0) };

  const uncertainty = refineSolution(n, sensitivity);
  const values = rhs.slice();
  const radii = rhs.slice();
  for (let i = 0; i < n; i++) {
    const value = solution[i] + correction[i];
    const radius = Math.abs(getSumError(solution[i], correction[i], value)) + sensitivities[i] * uncertainty;
    values[i] = scaleByPowerOfTwo(value, columnShifts[i] - rhsShift);
    radii[i] = scaleRadius(radius, columnShifts[i] - rhsShift);
    if (!Number.isFinite(values[i] + radii[i])) return undefined;
  }
  return { values, radii };
}
