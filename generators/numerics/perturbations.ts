/** Perturbations applied to a structured matrix. All except `addAsymmetry` preserve symmetry. */
import { ASYMMETRY_MAX, MAGNITUDE_MAX } from "../../src/contracts/numerics.ts";
import type { Random } from "../../src/core/random.ts";
import {
  DECIMAL_EXPONENT_MAX,
  DECIMAL_EXPONENT_MIN,
  generateDouble,
  generateSign,
  getPowerOfTen,
} from "./distributions.ts";
import { clampValueToRange, createMatrix, createVector, getMatrixMaxAbs } from "./matrices.ts";
import { createIndexRange } from "./problem.ts";
import type { MatrixContext } from "./structures.ts";

/** May mutate `matrix`. */
export type Perturbation = (matrix: number[][], context: MatrixContext) => number[][];

export function scaleMatrix(matrix: number[][], factor: number): number[][] {
  if (factor === 1) return matrix;
  for (const row of matrix) for (let column = 0; column < row.length; column++) row[column] *= factor;
  return matrix;
}

function setEntry(
  matrix: number[][],
  row: number,
  column: number,
  value: number,
  { isSymmetric }: MatrixContext,
): number[][] {
  matrix[row][column] = value;
  if (isSymmetric) matrix[column][row] = value;
  return matrix;
}

/** Returns a random index, biased towards 0 and `n - 1`, where off-by-one errors occur. */
function pickIndex({ n, random }: MatrixContext): number {
  return random.nextBoolean(0.5) ? random.nextIntBelow(n) : random.nextIntBelow(2) * (n - 1);
}

function createUniformScaling(minExponent: number, maxExponent: number): Perturbation {
  return (matrix, { random }) => {
    const factor = getPowerOfTen(random.nextIntBetween(minExponent, maxExponent));
    return scaleMatrix(matrix, random.nextBoolean(0.5) ? factor : 2 ** Math.round(Math.log2(factor)));
  };
}

const scaleMatrixToMaxMagnitude: Perturbation = (matrix, { n }) => {
  const maxMagnitude = getMatrixMaxAbs(matrix) || 1;
  return createMatrix(n, (i, j) => (matrix[i][j] / maxMagnitude) * MAGNITUDE_MAX);
};

function generateScaleFactors({ n, random }: MatrixContext): number[] {
  const decades = random.pickItem([2, 4, 8, 12, 20, 150]);
  const getDecayFraction = random.pickItem([
    (i: number) => i / n,
    (i: number) => 1 - (i + 1) / n,
    () => random.nextFloat(),
  ]);
  return createVector(n, (index) => getPowerOfTen(-Math.round(decades * getDecayFraction(index))));
}

const applyGradedScaling: Perturbation = (matrix, context) => {
  const scaleFactors = generateScaleFactors(context);
  const side = context.isSymmetric ? "both" : context.random.pickItem(["rows", "columns", "both"]);
  const [scalesRows, scalesColumns] = [side !== "columns", side !== "rows"];
  return createMatrix(
    context.n,
    (i, j) => matrix[i][j] * ((scalesRows ? scaleFactors[i] : 1) * (scalesColumns ? scaleFactors[j] : 1)),
  );
};

const permuteMatrix: Perturbation = (matrix, { n, random, isSymmetric }) => {
  const order = random.shuffleItems(createIndexRange(n));
  return createMatrix(n, (i, j) => matrix[order[i]][isSymmetric ? order[j] : j]);
};

/** Sets one entry outside the sparsity pattern, to expose incomplete structure detection. */
const setRandomEntry: Perturbation = (matrix, context) => {
  const magnitude = context.random.nextBoolean(0.5) ? 1 : getPowerOfTen(-context.random.nextIntBetween(1, 16));
  return setEntry(matrix, pickIndex(context), pickIndex(context), magnitude * context.sampleEntry(), context);
};

const reduceDiagonalEntry: Perturbation = (matrix, context) => {
  const index = pickIndex(context);
  matrix[index][index] *= context.random.nextBoolean(0.3) ? 0 : getPowerOfTen(-context.random.nextIntBetween(1, 20));
  return matrix;
};

/** Adds small noise to every entry, so that a structured or singular matrix is only approximately so. */
const addNoise: Perturbation = (matrix, context) => {
  const magnitude = getMatrixMaxAbs(matrix) * getPowerOfTen(-context.random.nextIntBetween(3, 18));
  for (let i = 0; i < context.n; i++) {
    for (let j = context.isSymmetric ? i : 0; j < context.n; j++) {
      setEntry(matrix, i, j, matrix[i][j] + magnitude * generateDouble(context.random), context);
    }
  }
  return matrix;
};

const shiftDiagonal: Perturbation = (matrix, { n, random }) => {
  const shift =
    generateSign(random) * getMatrixMaxAbs(matrix) * getPowerOfTen(random.nextIntBetween(0, DECIMAL_EXPONENT_MAX));
  for (let index = 0; index < n; index++) matrix[index][index] += shift;
  return matrix;
};

export const PERTURBATIONS: readonly Perturbation[] = [
  createUniformScaling(-20, -1),
  createUniformScaling(1, DECIMAL_EXPONENT_MAX),
  createUniformScaling(DECIMAL_EXPONENT_MIN, -20),
  createUniformScaling(DECIMAL_EXPONENT_MIN, -300),
  scaleMatrixToMaxMagnitude,
  (matrix) => scaleMatrix(matrix, -1),
  applyGradedScaling,
  permuteMatrix,
  setRandomEntry,
  reduceDiagonalEntry,
  addNoise,
  shiftDiagonal,
];

/**
 * Perturbs one entry or all entries of a symmetric `matrix`. If `isBounded`, the asymmetry stays within
 * `ASYMMETRY_MAX`.
 */
export function addAsymmetry(matrix: number[][], random: Random, isBounded: boolean): void {
  const n = matrix.length;
  const relative = getMatrixMaxAbs(matrix) * getPowerOfTen(-random.nextIntBetween(isBounded ? 10 : 2, 16));
  const magnitude = isBounded && random.nextBoolean(0.5) ? ASYMMETRY_MAX : relative;
  for (let count = random.pickItem([1, n * n]); count > 0; count--) {
    const [i, j] = [random.nextIntBelow(n), random.nextIntBelow(n)];
    const perturbed = clampValueToRange(
      matrix[j][i] + magnitude * (random.nextBoolean(0.3) ? 1 : generateDouble(random)),
    );
    if (!isBounded || Math.abs(perturbed - matrix[j][i]) <= ASYMMETRY_MAX) matrix[i][j] = perturbed;
  }
}
