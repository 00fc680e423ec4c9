/** Matrix structures. Each accepts any entry distribution and has a symmetric variant. */
import type { Random } from "../../src/core/random.ts";
import { generateDouble, generateSign, getPowerOfTen } from "./distributions.ts";
import { computeDotProduct, createMatrix, createVector } from "./matrices.ts";
import { createIndexRange } from "./problem.ts";
import { SYMMETRIC_TEST_MATRICES, TEST_MATRICES } from "./test-matrices.ts";

export interface MatrixContext {
  readonly n: number;
  readonly random: Random;
  readonly sampleEntry: () => number;
  /** If true, the upper triangle of the generated matrix is copied to the lower triangle. */
  readonly isSymmetric: boolean;
}

export type Structure = (context: MatrixContext) => number[][];

/**
 * Returns a nonzero entry. A zero on the diagonal makes most patterns singular, and singular systems detect few bugs.
 */
function generatePivot({ sampleEntry }: MatrixContext): number {
  return sampleEntry() || sampleEntry() || 1;
}

function generatePatternMatrix(context: MatrixContext, isFilled: (row: number, column: number) => boolean): number[][] {
  return createMatrix(context.n, (i, j) => {
    if (i === j) return generatePivot(context);
    return isFilled(i, j) ? context.sampleEntry() : 0;
  });
}

function generateBandedMatrix(context: MatrixContext, lowerBandwidth: number, upperBandwidth: number): number[][] {
  return generatePatternMatrix(context, (i, j) => i - j <= lowerBandwidth && j - i <= upperBandwidth);
}

function generateOneSidedBandMatrix(context: MatrixContext, narrow: number, wide: number): number[][] {
  return context.random.nextBoolean(0.5)
    ? generateBandedMatrix(context, narrow, wide)
    : generateBandedMatrix(context, wide, narrow);
}

function generateDenseEntries({ n, sampleEntry }: MatrixContext): number[][] {
  return createMatrix(n, sampleEntry);
}

function generateSparseEntries(context: MatrixContext): number[][] {
  const density = Math.min(0.5, context.random.nextIntBetween(1, 4) / context.n);
  return generatePatternMatrix(context, () => context.random.nextBoolean(density));
}

function generateBlockDiagonalMatrix(context: MatrixContext): number[][] {
  const size = context.random.nextIntBetween(2, Math.max(2, context.n - 1));
  return generatePatternMatrix(context, (i, j) => Math.floor(i / size) === Math.floor(j / size));
}

function generateArrowheadMatrix(context: MatrixContext): number[][] {
  const denseIndex = context.random.pickItem([0, context.n - 1]);
  return generatePatternMatrix(context, (i, j) => i === denseIndex || j === denseIndex);
}

function generatePermutation(context: MatrixContext): number[][] {
  const { n, random, isSymmetric } = context;
  const order = random.shuffleItems(createIndexRange(n));
  // A permutation matrix is symmetric only if the permutation is an involution.
  const getTargetColumn = (row: number): number => (isSymmetric ? order[n - 1 - order.indexOf(row)] : order[row]);
  const targetColumns = createVector(n, getTargetColumn);
  const isScaled = random.nextBoolean(0.5);
  return createMatrix(n, (i, j) =>
    j === targetColumns[i] && isScaled ? generatePivot(context) : Number(j === targetColumns[i]),
  );
}

function generateToeplitzMatrix({ n, random, sampleEntry }: MatrixContext): number[][] {
  const period = random.pickItem([n, 2 * n]);
  const diagonals = createVector(period, sampleEntry);
  return createMatrix(n, (i, j) => diagonals[(j - i + period) % period]);
}

/** Uses one value on the diagonal and one off it, so that at least `n - 1` eigenvalues are equal. */
function generateConstantMatrix({ n, random, sampleEntry }: MatrixContext): number[][] {
  const offDiagonal = random.nextBoolean(0.2) ? 0 : sampleEntry();
  const diagonal = random.nextBoolean(0.3) ? offDiagonal : sampleEntry();
  return createMatrix(n, (i, j) => (i === j ? diagonal : offDiagonal));
}

/** The result is definite if it is symmetric and all diagonal entries have the same sign. */
function generateDiagonallyDominantMatrix({ n, random, sampleEntry, isSymmetric }: MatrixContext): number[][] {
  const matrix = createMatrix(n, sampleEntry);
  const sign = random.pickItem([1, 1, 1, -1, 0]);
  for (let i = 0; i < n; i++) {
    let sum = 0;
    for (let j = 0; j < n; j++) sum += Math.abs(isSymmetric && j < i ? matrix[j][i] : matrix[i][j]);
    matrix[i][i] = (sign || generateSign(random)) * sum;
  }
  return matrix;
}

/**
 * Multiplies two factors with `rank` columns. If `isSymmetric`, they are equal and the result is positive semidefinite.
 */
function generateProduct({ n, sampleEntry, isSymmetric }: MatrixContext, rank: number): number[][] {
  const generateFactor = (): number[][] => Array.from({ length: n }, () => createVector(rank, sampleEntry));
  const left = generateFactor();
  const right = isSymmetric ? left : generateFactor();
  return createMatrix(n, (i, j) => (isSymmetric && j < i ? 0 : computeDotProduct(left[i], right[j])));
}

/** Makes one row zero or a multiple of another row. If `isSymmetric`, does the same to its column. */
function generateSingularMatrix({ n, random, sampleEntry, isSymmetric }: MatrixContext): number[][] {
  const [copy, original, multiple] = [
    random.nextIntBelow(n),
    random.nextIntBelow(n),
    random.pickItem([0, 1, 1, -1, 2]),
  ];
  const getSourceIndex = (index: number): number => (index === copy ? original : index);
  const getWeight = (index: number): number => (index === copy ? multiple : 1);
  const base = createMatrix(n, sampleEntry);
  return createMatrix(n, (i, j) => {
    if (!isSymmetric) return getWeight(i) * base[getSourceIndex(i)][j];
    return (
      getWeight(i) *
      getWeight(j) *
      base[Math.min(getSourceIndex(i), getSourceIndex(j))][Math.max(getSourceIndex(i), getSourceIndex(j))]
    );
  });
}

function applyGivensRotation(
  matrix: number[][],
  first: number,
  second: number,
  angle: number,
  side: "rows" | "columns",
): void {
  const cos = Math.cos(angle);
  const sin = Math.sin(angle);
  for (let k = 0; k < matrix.length; k++) {
    const [upper, lower] = side === "rows" ? [matrix[first], matrix[second]] : [matrix[k], matrix[k]];
    const left = side === "rows" ? k : first;
    const right = side === "rows" ? k : second;
    const previous = upper[left];
    upper[left] = cos * previous - sin * lower[right];
    lower[right] = sin * previous + cos * lower[right];
  }
}

/**
 * Applies Givens rotations to a diagonal matrix. They preserve its eigenvalues if `isSymmetric`, otherwise its singular
 * values.
 */
function generateMatrixWithSpectrum(
  { n, random, isSymmetric }: MatrixContext,
  getValue: (index: number) => number,
): number[][] {
  const matrix = createMatrix(n, (i, j) => (i === j ? getValue(i) : 0));
  const rotationCount = n === 1 ? 0 : random.pickItem([1, n, 2 * n, 2 * n]);
  const angleMax = random.nextBoolean(0.85) ? Math.PI : getPowerOfTen(-random.nextIntBetween(1, 12));
  for (let step = 0; step < rotationCount; step++) {
    const first = step % n;
    const second = (first + 1 + random.nextIntBelow(n - 1)) % n;
    const angle = angleMax * generateDouble(random);
    applyGivensRotation(matrix, first, second, angle, "rows");
    applyGivensRotation(matrix, first, second, isSymmetric ? angle : angleMax * generateDouble(random), "columns");
  }
  return matrix;
}

/** The singular values decay geometrically, or all except one are large, or all except one are small. */
function generateConditionedMatrix(context: MatrixContext): number[][] {
  const { n, random } = context;
  const minSingularValue = getPowerOfTen(-random.nextIntBetween(0, 17));
  const getDecayExponent = random.pickItem([
    (i: number) => i / Math.max(1, n - 1),
    (i: number) => Number(i === n - 1),
    Math.sign,
  ]);
  const isDefinite = random.nextBoolean(0.6);
  return generateMatrixWithSpectrum(
    context,
    (index) => minSingularValue ** getDecayExponent(index) * (isDefinite ? 1 : generateSign(random)),
  );
}

/** The eigenvalues are repeated, clustered, or differ only in sign. */
function generateClusteredMatrix(context: MatrixContext): number[][] {
  const { random, sampleEntry } = context;
  const centers = createVector(random.nextIntBetween(1, 3), sampleEntry);
  if (random.nextBoolean(0.3)) centers.push(-centers[0]);
  const gap = random.nextBoolean(0.4) ? 0 : getPowerOfTen(-random.nextIntBetween(2, 16));
  return generateMatrixWithSpectrum(context, (index) => random.pickItem(centers) * (1 + gap * index));
}

function generateTestMatrix({ n, random, isSymmetric }: MatrixContext): number[][] {
  const getEntry = random.pickItem(isSymmetric ? SYMMETRIC_TEST_MATRICES : TEST_MATRICES);
  return createMatrix(n, (i, j) => getEntry(i, j, n));
}

/** Generates a sparse matrix with a mostly zero diagonal and entries whose square or fourth power is subnormal. */
function generateWeaklyCoupledMatrix({ n, random, sampleEntry }: MatrixContext): number[][] {
  const couplingScale = 2 ** (-random.nextIntBetween(1050, 1080) / random.pickItem([2, 2, 2, 4]));
  return createMatrix(n, (i, j) =>
    random.nextBoolean(i === j ? 0.8 : 0.4) ? 0 : sampleEntry() * (random.nextBoolean(0.4) ? couplingScale : 1),
  );
}

/** Structures for which engines have fast paths. Large cases are rare, so most of them use these. */
export const COMMON_STRUCTURES: readonly Structure[] = [
  generateDenseEntries,
  generateDenseEntries,
  generateDiagonallyDominantMatrix,
  (context) => generateBandedMatrix(context, 0, 0),
  (context) => generateBandedMatrix(context, 1, 1),
  (context) => generateOneSidedBandMatrix(context, 0, context.n),
];

export const STRUCTURES: readonly Structure[] = [
  ...COMMON_STRUCTURES,
  (context) => generateBandedMatrix(context, context.random.nextIntBelow(4), context.random.nextIntBelow(4)),
  (context) => generateOneSidedBandMatrix(context, 1, context.n),
  (context) => createMatrix(context.n, (i, j) => (i === j ? 0 : context.sampleEntry())),
  (context) => generateProduct(context, context.n + 1),
  (context) => generateProduct(context, context.random.nextIntBetween(1, Math.max(1, context.n >> 1))),
  (context) => generateMatrixWithSpectrum(context, context.sampleEntry),
  generateSparseEntries,
  generateBlockDiagonalMatrix,
  generateArrowheadMatrix,
  generatePermutation,
  generateToeplitzMatrix,
  generateConstantMatrix,
  generateSingularMatrix,
  generateConditionedMatrix,
  generateClusteredMatrix,
  generateWeaklyCoupledMatrix,
  generateTestMatrix,
];
