/** Rounding error analysis of a solve: backward error, condition number and pivot growth. */
import { type Matrix, SIZE_MAX, type Vector } from "../../../src/contracts/numerics.ts";
import {
  computeResidual,
  EPSILON,
  getExponent,
  getMaxAbs,
  getMaxNorm,
  ROUND_UP_FACTOR,
  SUBNORMAL_EXPONENT_MIN,
  scaleByPowerOfTwo,
} from "../doubles.ts";
import {
  createScratchMatrix,
  createScratchVector,
  getMaxAbsSum,
  loadNormalizedMatrix,
  swapEntries,
} from "../scratch.ts";
import {
  applyPermutation,
  eliminateColumn,
  factorizeLu,
  multiplyByAbsFactors,
  solveFactoredSystem,
} from "./factors.ts";

/** The allowed backward error, in units of n eps. The maximum measured for LAPACK is about 0.5. */
const ERROR_FACTOR = 4;
/**
 * The error allowed for iterative methods, in units of eps. LAPACK's SVD stops at an off-diagonal magnitude of 49 eps,
 * regardless of the matrix size.
 */
const ITERATION_ERROR = 64;

export interface Conditioning {
  /** The maximum of the 1-norm and infinity-norm condition numbers. Inaccurate above 1 / eps. */
  readonly condition: number;
  /**
   * True if singular to working precision: a perturbation within the rounding error bound may make the matrix singular.
   */
  readonly isNearlySingular: boolean;
  /** Bound on the relative error of a solution caused by rounding. */
  readonly relativeError: number;
  /** Bound on the additional error caused by underflow. */
  readonly absoluteError: number;
}

const SINGULAR_CONDITIONING: Conditioning = {
  condition: Infinity,
  isNearlySingular: true,
  relativeError: Infinity,
  absoluteError: Infinity,
};

const workMatrix = createScratchMatrix();
const inverse = createScratchMatrix();
const vector = createScratchVector();
const residuals = createScratchVector();
const pivots = new Int32Array(SIZE_MAX);

/**
 * Bounds the underflow error of a row, divided by 2^`exponent`. If `n` is 1 there is no elimination, and the error is
 * below one subnormal spacing.
 */
function getUnderflowBound(n: number, exponent: number): number {
  return scaleByPowerOfTwo(n === 1 ? 1 / ROUND_UP_FACTOR : 2 * n * (n - 1), SUBNORMAL_EXPONENT_MIN - exponent);
}

/**
 * Fills `workMatrix`, `vector` and `residuals` with `matrix`, `output` and its residual, and returns the rounding error
 * bound on the residual. All values are scaled to prevent overflow and underflow.
 */
function measureResidual(matrix: Matrix, rhs: Vector, output: Vector): number {
  const n = matrix.length;
  const matrixExponent = loadNormalizedMatrix(matrix, workMatrix);
  const exponent = Math.max(matrixExponent + getExponent(getMaxAbs(output)), getExponent(getMaxAbs(rhs)));
  for (let j = 0; j < n; j++) vector[j] = scaleByPowerOfTwo(output[j], matrixExponent - exponent);
  for (let i = 0; i < n; i++)
    residuals[i] = computeResidual(scaleByPowerOfTwo(rhs[i], -exponent), workMatrix, i * n, vector, n);
  const matrixNorm = getMaxAbsSum(workMatrix, n);
  const outputNorm = getMaxNorm(vector, n);
  const rounding =
    ERROR_FACTOR * n * EPSILON * (matrixNorm * outputNorm + scaleByPowerOfTwo(getMaxAbs(rhs), -exponent));
  const matrixUnderflow = n === 1 ? 0 : getUnderflowBound(n, matrixExponent) * outputNorm;
  const outputUnderflow = scaleByPowerOfTwo(n * matrixNorm, SUBNORMAL_EXPONENT_MIN + matrixExponent - exponent);
  return rounding + matrixUnderflow + getUnderflowBound(n, exponent) + outputUnderflow;
}

/** Returns the residual of `output` divided by its rounding error bound. */
export function getResidualRatio(matrix: Matrix, rhs: Vector, output: Vector): number {
  const errorBound = measureResidual(matrix, rhs, output);
  const residual = getMaxNorm(residuals, rhs.length);
  return residual === 0 ? 0 : residual / errorBound;
}

/** Complete pivoting avoids pivot growth. The permutations are discarded because they do not affect any norm. */
function computeCompletePivotingLu(n: number): boolean {
  for (let k = 0; k < n; k++) {
    let pivotOffset = 0;
    let maxMagnitude = 0;
    for (let row = k * n; row < n * n; row += n) {
      for (let offset = row + k; offset < row + n; offset++) {
        if (Math.abs(workMatrix[offset]) <= maxMagnitude) continue;
        maxMagnitude = Math.abs(workMatrix[offset]);
        pivotOffset = offset;
      }
    }
    if (maxMagnitude === 0) return false;
    swapEntries(workMatrix, n, k * n, pivotOffset - (pivotOffset % n));
    swapEntries(workMatrix, n, k, pivotOffset % n, n);
    eliminateColumn(workMatrix, n, k);
  }
  return true;
}

export function computeConditioning(matrix: Matrix): Conditioning {
  const n = matrix.length;
  const exponent = loadNormalizedMatrix(matrix, workMatrix);
  const rowNorm = getMaxAbsSum(workMatrix, n);
  const columnNorm = getMaxAbsSum(workMatrix, n, 1, n);
  if (!computeCompletePivotingLu(n)) return SINGULAR_CONDITIONING;
  for (let j = 0; j < n; j++) {
    for (let i = 0; i < n; i++) vector[i] = i === j ? 1 : 0;
    solveFactoredSystem(workMatrix, vector, n);
    for (let i = 0; i < n; i++) inverse[i * n + j] = vector[i];
  }
  const inverseNorm = getMaxAbsSum(inverse, n);
  const condition = Math.max(rowNorm * inverseNorm, columnNorm * getMaxAbsSum(inverse, n, 1, n));
  if (!Number.isFinite(condition)) return SINGULAR_CONDITIONING;
  const underflow = inverseNorm * getUnderflowBound(n, exponent);
  const directSolveError = ERROR_FACTOR * n * EPSILON * condition + (n === 1 ? 0 : underflow);
  return {
    condition,
    isNearlySingular: directSolveError >= 1,
    relativeError: n === 1 ? directSolveError : directSolveError + ITERATION_ERROR * EPSILON * condition,
    absoluteError: underflow + scaleByPowerOfTwo(n, SUBNORMAL_EXPONENT_MIN),
  };
}

/**
 * Returns the growth factor of partial pivoting if it accounts for the residual of `output`. Growth affects only the
 * rows in which it occurs, each by about eps |L| |U| |x|, whereas other bugs also affect the first rows.
 */
export function detectPivotGrowth(matrix: Matrix, rhs: Vector, output: Vector): number | undefined {
  const n = matrix.length;
  const errorBound = measureResidual(matrix, rhs, output);
  const initialNorm = getMaxNorm(workMatrix, n * n);
  factorizeLu(workMatrix, pivots, n);
  const growth = getMaxNorm(workMatrix, n * n) / initialNorm;
  if (!(growth > n)) return undefined;
  applyPermutation(residuals, pivots, n);
  for (let j = 0; j < n; j++) vector[j] = ERROR_FACTOR * EPSILON * Math.abs(vector[j]);
  multiplyByAbsFactors(workMatrix, vector, n);
  for (let i = 0; i < n; i++) if (Math.abs(residuals[i]) > errorBound / n + vector[i]) return undefined;
  return growth;
}
